"""The address of a page, as a person types it."""

import re

from pagemodel.errors import UsageError
from pagemodel.page.errors import BadStatus, PageError
from pagemodel.page.urls import absolute, is_web

_SCHEME = re.compile(r"\w+://")


def typed_address(typed: str) -> str:
    """A whole web address, which is `https` unless it says otherwise, and holds no login and no variable."""
    typed = typed.strip()
    if not _SCHEME.match(typed):
        typed = f"https://{typed}"
    url = absolute(typed) or ""
    if not is_web(url):
        raise UsageError("That is not a web address. Give one such as https://news.example/")
    if "@" in url.split("/")[2]:
        raise UsageError("Leave the login out of the address, since others would see it.")
    return url.replace("${", "$%7B")


def unopened(url: str, error: PageError) -> UsageError:
    """What to tell the person whose address has failed."""
    if isinstance(error, BadStatus) and error.dead:
        return UsageError(
            f"The site has no page at {url} (HTTP {error.status}). Check the address for a typing mistake."
        )
    return UsageError(f"{url} could not be opened: {error}")
