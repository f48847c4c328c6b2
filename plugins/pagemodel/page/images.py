"""An image's real URL, wherever a lazy loader keeps it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagemodel.page.document import Element, elements_after

_LAZY_SOURCE = re.compile(r"data-(lazy(load)?|original|echo|bg|background(-image)?|([\w-]+-)?src)")
_ANOTHER_PICTURE = re.compile(r"hover|fallback|error|placeholder|default|thumb|low|lqip|blur|zoom|alt")
_PLACEHOLDER = re.compile(
    r"(^|/)(\w+[-_])?(blank|spacer|pixel|placeholder|loading|loader|spinner|lazy|transparent|gr[ae]y|1x1)\.\w+$"
)
_CANDIDATE = re.compile(r"[\s,]*(?P<url>\S*[^\s,])(?:,|\s*(?:(?P<size>\d*\.?\d+)[wx])?)")
_BACKGROUND = re.compile(r"""url\(\s*['"]?(.+?)['"]?\s*\)""")


def image_url(element: Element) -> str | None:
    """The URL of the image that the element is or holds. A placeholder counts only where there is no other."""
    image = element.node.css_first("img") or element.node
    sources = [source.strip() for source in _sources(image)]
    real = [source for source in sources if source and not source.startswith(("data:", "about:", "#"))]
    if not real:
        return None
    return element.url(min(real, key=_is_placeholder))


def _is_placeholder(source: str) -> bool:
    return bool(_PLACEHOLDER.search(source.partition("?")[0]))


def _sources(image: LexborNode) -> list[str]:
    """All that may be the image's URL, the best first."""
    given = {name: value or "" for name, value in image.attributes.items()}
    return [
        given.get("data-src", ""),
        *_lazy_sources(given),
        _without_scripts(image),
        given.get("src", ""),
        _largest(given.get("srcset", "")),
        *_offered_by_picture(image),
        *_BACKGROUND.findall(given.get("style", "")),
        *(given.get(name, "") for name in ("data-image", "data-url", "poster", "content")),
    ]


def _lazy_sources(attributes: dict[str, str]) -> list[str]:
    lazy = {name: value for name, value in attributes.items() if not _ANOTHER_PICTURE.search(name)}
    single = [value for name, value in lazy.items() if _LAZY_SOURCE.fullmatch(name) and re.search(r"[./]", value)]
    of_sets = [_largest(value) for name, value in lazy.items() if re.fullmatch(r"data-(\w+-)?srcset", name)]
    return single + of_sets


def _offered_by_picture(image: LexborNode) -> list[str]:
    picture = image.parent
    if picture is None or picture.tag != "picture":
        return []
    sources = picture.css("source")
    return [_largest(source.attrs.get("data-srcset") or source.attrs.get("srcset") or "") for source in sources]


def _without_scripts(image: LexborNode) -> str:
    """The source in a `<noscript>` right after the image, unless that is a counting pixel."""
    twin = next(elements_after(image), None)
    if twin is None or twin.tag != "noscript":
        return ""
    # With scripts on, its content is one text.
    fallback = twin.css_first("img") or LexborHTMLParser(twin.text()).css_first("img")
    if not fallback or fallback.attrs.get("width") in ("0", "1"):
        return ""
    return fallback.attrs.get("src") or ""


def _largest(srcset: str) -> str:
    largest = max(_CANDIDATE.finditer(srcset), key=lambda candidate: float(candidate["size"] or 1), default=None)
    if largest is None:
        return ""
    return largest["url"]
