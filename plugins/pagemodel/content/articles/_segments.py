"""Cuts a page's text at the edges of block elements, and remembers what each piece stands in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from pagemodel.content.articles._links import Target, Targets
from pagemodel.page.document import BLOCKS, UNREAD, Document, clean, text_of

_NOT_PROSE = UNREAD | {"head", "title", "svg", "select", "textarea", "iframe", "video", "audio", "object", "-comment"}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NAMING = ("class", "id", "role", "itemprop", "data-testid", "data-component")
_STYLES = {"a": "link", "b": "bold", "strong": "bold", "i": "italic", "em": "italic", "button": "control"}
_STYLES |= {"label": "control", "time": "time", "small": "small", "cite": "small"}
STYLES = (*dict.fromkeys(_STYLES.values()), *Target)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_EMBEDS = frozenset(("script", "iframe", "ins"))
# Styles set two elements apart that the markup doesn't, as in `<span>3 May</span><span>By Ann Lee</span>`.
_RUN_TOGETHER = re.compile(r"[a-z\d][A-Z]")
# Chinese and Japanese put no space between words, so each sign counts as one.
words_of = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+").findall


@dataclass(slots=True)
class Box:
    """An element. Its segments are those from `start` up to `end`."""

    parent: int
    tag: str
    names: str
    start: int
    end: int = 0
    images: int = 0
    embeds: int = 0  # scripts and frames, by which adverts are filled in
    styles: tuple[str, ...] = ()  # those that it gives to its text
    href: str = ""  # of a link


@dataclass(slots=True)
class Segment:
    """A piece of text between two edges of blocks, or line breaks."""

    text: str
    words: list[str]  # in lower case
    box: int  # the innermost element that holds all of it
    tag: str  # of the block element
    styled: dict[str, int]  # the characters in each of STYLES
    after_break: bool

    def share_in(self, style: str) -> float:
        return self.styled.get(style, 0) / (len(self.text) or 1)


@dataclass
class Outline:
    """The segments of a page, and the elements that they stand in."""

    boxes: list[Box] = field(default_factory=lambda: [Box(0, "html", "", 0)])  # parents come before their children
    segments: list[Segment] = field(default_factory=list)


class _Cutter:
    """Builds an outline from the tags and texts of a page, in their order."""

    def __init__(self, targets: Targets) -> None:
        self.targets = targets
        self.outline = Outline()
        self.open = [0]
        self.blocks = ["body"]
        self.styles = dict.fromkeys(STYLES, 0)
        self.in_pre = 0
        self.pieces: list[str] = []
        self.styled: dict[str, int] = {}
        self.holder: int | None = None
        self.holder_depth = 0
        self.after_break = False
        self.has_left = False  # an element has ended since the last text
        self.is_at_seam = False  # and another has begun

    def add(self, text: str) -> None:
        if self.is_at_seam and self.pieces and _RUN_TOGETHER.match(self.pieces[-1][-1:] + text[:1]):
            self.pieces.append(" ")
        self.has_left = False
        self.is_at_seam = False
        self.pieces.append(text)
        if size := len(text.strip()):
            if self.holder is None:
                self.holder_depth = len(self.open)
            self.holder = self.open[self.holder_depth - 1]
            for style, depth in self.styles.items():
                if depth:
                    self.styled[style] = self.styled.get(style, 0) + size

    def cut(self, *, at_break: bool = False) -> None:
        if self.holder is None:
            self.after_break = False
        else:
            self.outline.segments.append(self._segment(self.holder))
            self.holder = None
            self.styled = {}
            self.after_break = at_break
        self.pieces.clear()

    def _segment(self, box: int) -> Segment:
        raw = "".join(self.pieces)
        text = raw.replace("\0", "").strip("\n").rstrip() if self.in_pre else clean(raw)
        return Segment(
            text=text,
            words=words_of(text.lower()),
            box=box,
            tag=self.blocks[-1],
            styled=self.styled,
            after_break=self.after_break,
        )

    def add_void(self, tag: str) -> None:
        """For `<br>`, `<hr>` and `<img>`."""
        if tag == "img":
            self.outline.boxes[self.open[-1]].images += 1
        elif tag == "br" and self.in_pre:
            self.add("\n")
        else:
            self.cut(at_break=tag == "br")

    def enter(self, node: LexborNode, tag: str) -> None:
        if tag in BLOCKS:
            self.cut()
            self.blocks.append(tag)
            self.in_pre += tag == "pre"
        self.is_at_seam = self.has_left and not self.in_pre and self.outline.boxes[self.open[-1]].tag != "code"
        given = node.attributes
        box = Box(parent=self.open[-1], tag=tag, names=_names_of(given), start=len(self.outline.segments))
        if tag in _STYLES:
            box.styles = (_STYLES[tag],)
        if tag == "a":
            box.href = given.get("href") or ""
            box.styles += (self.targets.of(box.href),)
        for style in box.styles:
            self.styles[style] += 1
        self.open.append(len(self.outline.boxes))
        self.outline.boxes.append(box)

    def leave(self) -> None:
        box = self.outline.boxes[self.open.pop()]
        self.has_left = True
        self.holder_depth = min(self.holder_depth, len(self.open))
        if box.tag in BLOCKS:
            self.cut()
            self.blocks.pop()
            self.in_pre -= box.tag == "pre"
        for style in box.styles:
            self.styles[style] -= 1
        box.end = len(self.outline.segments) + (self.holder is not None)
        self.outline.boxes[box.parent].images += box.images
        self.outline.boxes[box.parent].embeds += box.embeds


def _names_of(given: dict[str, str | None]) -> str:
    if not given:
        return ""
    names = " ".join([value for name in _NAMING if (value := given.get(name))])
    if "hidden" in given or given.get("aria-hidden") == "true" or _HIDDEN.search(given.get("style") or ""):
        names += " hidden"
    return names


def outline_of(document: Document) -> Outline:
    """`<noscript>` is read only where it holds the page, as in an application's copy for crawlers."""
    outline = _outline(document, _NOT_PROSE)
    shown = sum(len(segment.text) for segment in outline.segments)
    # A browser keeps what is in <noscript> as one text, so it finds no elements there.
    spare = sum(len(text_of(node)) for node in document.tree.css("noscript > *"))
    if spare > max(500, 2 * shown):
        return _outline(document, _NOT_PROSE - {"noscript"})
    return outline


def _outline(document: Document, unread: frozenset[str]) -> Outline:
    cutter = _Cutter(Targets(document))
    stack: list[LexborNode | None] = []  # None stands for an end tag
    if first := document.root.node.first_child:
        stack.append(first)
    while stack:
        if (node := stack.pop()) is None:
            cutter.leave()
            continue
        if (following := node.next) is not None:
            stack.append(following)
        tag = node.tag or "-comment"
        if tag in _EMBEDS:
            cutter.outline.boxes[cutter.open[-1]].embeds += 1
        if tag == "-text":
            cutter.add(node.text_content or "")
        elif tag in ("br", "hr", "img"):
            cutter.add_void(tag)
        elif tag not in unread:
            cutter.enter(node, tag)
            stack.append(None)
            if (child := node.first_child) is not None:
                stack.append(child)
    cutter.cut()
    cutter.outline.boxes[0].end = len(cutter.outline.segments)
    return cutter.outline


def runs_of(words: list[str]) -> Iterator[tuple[str, ...]]:
    """Every four words in a row."""
    return zip(words, words[1:], words[2:], words[3:], strict=False)


def shares_found_in(text: str, segments: list[Segment]) -> list[float]:
    """How much of each segment is in the text, by runs of four words. A run may cross into the next segment."""
    runs = set(runs_of(words_of(text.lower())))
    if not runs:
        return [0.0] * len(segments)
    ours = [word for segment in segments for word in segment.words]
    found = bytearray(len(ours))
    for start, run in enumerate(runs_of(ours)):
        if run in runs:
            found[start : start + 4] = b"\1\1\1\1"
    shares = []
    share = 0.0
    start = 0
    for segment in segments:
        size = len(segment.words)
        if size:  # a segment without words goes with the one before it
            share = found.count(1, start, start + size) / size
        shares.append(share)
        start += size
    return shares


def joined(segments: list[Segment]) -> str:
    return "".join(("\n" if segment.after_break else "\n\n") + segment.text for segment in segments).strip("\n")
