"""What `only_new` and `until: seen` ask the ledger, besides whether a link was seen."""

from pagemodel.crawl.branches.branch import digest

# A variable, which no model can name: the link that this branch tries again, and so must not skip.
RETRYING = "link being retried"


def seen_key(url: str) -> str:
    return digest(url) + digest(url, 1)


def listed_key(list_name: str, key: str) -> str:
    """Seen if that list showed the item to an earlier run. Without an item: if a run has walked the list."""
    return digest(list_name, key) + digest(list_name, key, 1)


def retried_key(key: str) -> str:
    """Seen if a branch of this run tries that link again."""
    return f"retried {key}"


def gap_key(input_: str) -> str:
    """Seen if the input's last run broke off, so that new items may lie behind a page that has none."""
    return f"gap {digest(input_)}"
