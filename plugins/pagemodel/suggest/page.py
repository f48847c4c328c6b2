"""What Suggest makes of one snapshot, before anything is tried."""

from pagemodel.page.document import Document, Element
from pagemodel.suggest._items import unwrapped
from pagemodel.suggest._lists import left_out_beside, list_of
from pagemodel.suggest._login_forms import is_beside, login_field
from pagemodel.suggest._main_list import Candidate, ranked_lists
from pagemodel.suggest._pagination import pagination_of
from pagemodel.suggest.clicks import Selection, exactly
from pagemodel.suggest.findings import LoginNeeded, NoList, Step

__all__ = [
    "candidates",
    "left_out_beside",
    "list_steps",
    "main_list",
    "pagination_of",
    "selection_of",
    "suggest_steps",
    "suggested_key",
]


def suggest_steps(document: Document) -> list[Step]:
    """What follows the `goto`: the pager, the list and its fields."""
    items = main_list(document)
    steps: list[Step] = []
    if pagination := pagination_of(document, items.elements):
        steps.append({"paginate": pagination})
    return steps + list_steps(document, items)


def list_steps(document: Document, items: Selection) -> list[Step]:
    return list_of(document, items).steps([document])


def suggested_key(steps: list[Step]) -> list[str]:
    """The fields that tell the records apart. Suggest names one `url` only if every item has a link of its own."""
    for step in steps:
        spec = step.get("extract", {}).get("url")
        if isinstance(spec, dict) and spec.get("attr") == "href" and not spec.get("optional"):
            return ["url"]
    return []


def main_list(document: Document) -> Selection:
    return selection_of(document, candidates(document)[0])


def candidates(document: Document) -> list[Candidate]:
    """The lists that the page may be about, the likeliest first. Raises `NoList` or `LoginNeeded` if there are none."""
    if document.kind != "html":
        raise NoList
    found = ranked_lists(document)
    if field := login_field(document):
        found = [candidate for candidate in found if is_beside(field, candidate)]
        if not found:
            raise LoginNeeded
    if not found:
        raise NoList
    return found


def selection_of(document: Document, candidate: Candidate) -> Selection:
    nodes = unwrapped(candidate.document.root, candidate.items, set())
    return exactly(document, [Element(candidate.document, node) for node in nodes])
