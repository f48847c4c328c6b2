"""An image's real URL, wherever a lazy loader keeps it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagemodel.page.document import Element, elements_after

_LAZY_SOURCE = re.compile(r"data-(lazy(load)?|original|echo|bg|background(-image)?|([\w-]+-)?src)")
_ANOTHER_PICTURE = re.compile(r"hover|fallback|error|placeholder|default|thumb|low|lqip|blur|zoom|alt")
_PLACEHOLDER = re.compile(
    r"(^|/)(\w+[-_])?(blank|spacer|pixel|placeholder|loading|loader|spinner|lazy|transparent|gr[ae]y|1x1)\.\w+$"
)
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,|\s*(?:(\d*\.?\d+)[wx])?)")
_BACKGROUND = re.compile(r"""url\(\s*['"]?(.+?)['"]?\s*\)""")


def image_url(element: Element) -> str | None:
    image = element.node.css_first("img") or element.node
    sources = [source.strip() for source in _sources(image)]
    real = [source for source in sources if source and not source.startswith(("data:", "about:", "#"))]
    best = min(real, key=lambda source: bool(_PLACEHOLDER.search(source.partition("?")[0])), default=None)
    return element.url(best) if best else None


def _sources(image: LexborNode) -> list[str]:
    """The best first."""
    given = {name: value or "" for name, value in image.attributes.items()}
    lazy = {name: value for name, value in given.items() if not _ANOTHER_PICTURE.search(name)}
    offered = image.parent.css("source") if image.parent is not None and image.parent.tag == "picture" else []
    return [
        given.get("data-src", ""),
        *(value for name, value in lazy.items() if _LAZY_SOURCE.fullmatch(name) and re.search(r"[./]", value)),
        *(_largest(value) for name, value in lazy.items() if re.fullmatch(r"data-(\w+-)?srcset", name)),
        _without_scripts(image),
        given.get("src", ""),
        _largest(given.get("srcset", "")),
        *(_largest(source.attrs.get("data-srcset") or source.attrs.get("srcset") or "") for source in offered),
        *_BACKGROUND.findall(given.get("style", "")),
        *(given.get(name, "") for name in ("data-image", "data-url", "poster", "content")),
    ]


def _without_scripts(image: LexborNode) -> str:
    """The source in a `<noscript>` right after the image, unless that is a counting pixel."""
    twin = next(elements_after(image), None)
    if twin is None or twin.tag != "noscript":
        return ""
    # With scripts on, its content is one text.
    fallback = twin.css_first("img") or LexborHTMLParser(twin.text()).css_first("img")
    return (fallback.attrs.get("src") or "") if fallback and fallback.attrs.get("width") not in ("0", "1") else ""


def _largest(srcset: str) -> str:
    return max(_CANDIDATE.findall(srcset), key=lambda found: float(found[1] or 1), default=("",))[0]
