"""A PDF as a page: a `section.page` for each of its pages, a `div` for each paragraph and a `p` for each line."""

import ctypes
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from html import escape
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw
from selectolax.lexbor import LexborHTMLParser

from pagemodel.page.document import clean
from pagemodel.page.errors import Hopeless, PageError
from pagemodel.page.files import FileDocument

MAX_PAGES = 2000
MAX_CHARACTERS = 5_000_000

_PDFIUM = threading.Lock()  # the library allows one thread at a time, even on separate files
_BREAKING_HYPHEN = 2  # the library's code for a hyphen at a line's end, after which it leaves out the break
_SPACES = frozenset(b"\0\t\n\r ")
_COLUMN_GAP = 0.7  # in heights of the type; so are the next three
_PARAGRAPH_GAP = 0.6
_RISE = 0.2
_SMALLER = 0.95
_BETWEEN_DIGITS = re.compile(r"(?<=\d)(?=\d)")


class _Gap(Enum):
    """What stands between two words."""

    SPACE = auto()  # that the file prints
    BLANK = auto()  # only distance
    BREAK = auto()


@dataclass(slots=True)
class _Word:
    """Some text, and its box on the page. Heights count upwards."""

    markup: str
    follows: _Gap
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def continues(self, before: "_Word") -> bool:
        return self.left >= before.right and abs(self.bottom - before.bottom) < _RISE * self.height


_Line = list[_Word]


class _Sheet(NamedTuple):
    """One page of the file."""

    markup: str  # empty if it has no text
    is_picture: bool


def parse_pdf(url: str, content_type: str, content: bytes) -> FileDocument:
    if content.rfind(b"%%EOF") < content.rfind(b"endobj"):  # the library would make the best of the rest
        raise PageError("the PDF is damaged: it is cut short", url)
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(content)) as pdf:
            head = _head(pdf)
            title = clean(pdf.get_metadata_value("Title"))
            sheets = list(_sheets(pdf, url))
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Hopeless("the PDF is encrypted, and needs a password; `download` stores it", url) from None
        raise PageError(f"the PDF is damaged or cut short: {error}", url) from None
    if not any(sheet.markup for sheet in sheets):
        raise Hopeless("the PDF has no text, as a scan has none; `download` stores it for an OCR tool", url)
    pages = (
        f'<section class="page" data-number="{number}">{sheet.markup}</section>'
        for number, sheet in enumerate(sheets, 1)
    )
    tree = LexborHTMLParser(f"<!doctype html>{head}<body>{''.join(pages)}")
    document = FileDocument(url, tree, kind="pdf", content=content, content_type=content_type)
    document.stated_title = title
    if any(sheet.is_picture for sheet in sheets):
        document.warnings.add("some pages of a PDF have pictures and no text; if they are scans, they were not read")
    return document


def _head(pdf: Any) -> str:
    author = escape(pdf.get_metadata_value("Author"))
    language = escape(_language(pdf))
    return f'<html lang="{language}"><meta name="author" content="{author}">'


def _language(pdf: Any) -> str:
    buffer = (ctypes.c_ushort * 64)()
    raw.FPDFCatalog_GetLanguage(pdf, buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", errors="replace").rstrip("\0")


def _sheets(pdf: Any, url: str) -> Iterator[_Sheet]:
    too_long = f"the PDF has more than {MAX_PAGES:,} pages or {MAX_CHARACTERS:,} characters; `download` stores it"
    if len(pdf) > MAX_PAGES:
        raise Hopeless(too_long, url)
    characters = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
            characters += text.count_chars()
            if characters > MAX_CHARACTERS:
                raise Hopeless(too_long, url)
            markup = _markup(list(_lines(text)))
            yield _Sheet(markup, is_picture=not markup and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])))


def _lines(text: Any) -> Iterator[_Line]:
    """The library also breaks a line after a raised letter, where the next word shows that it goes on."""
    line: _Line = []
    for word in _words(text):
        if line and word.follows is _Gap.BREAK and not word.continues(line[-1]):
            yield line
            line = []
        line.append(word)
    if line:
        yield line


def _words(text: Any) -> Iterator[_Word]:
    codes = [raw.FPDFText_GetUnicode(text.raw, index) for index in range(text.count_chars())]
    gap = _Gap.BREAK
    for is_space, group in groupby(range(len(codes)), key=lambda index: codes[index] in _SPACES):
        places = list(group)
        if not is_space:
            left, bottom, _, top = text.get_charbox(places[0], loose=True)
            _, _, right, _ = text.get_charbox(places[-1], loose=True)
            yield _Word(_word_markup(text, places, codes), follows=gap, left=left, bottom=bottom, right=right, top=top)
        elif any(codes[place] == ord("\n") for place in places):
            gap = _Gap.BREAK
        elif raw.FPDFText_IsGenerated(text.raw, places[0]):
            gap = _Gap.BLANK
        else:
            gap = _Gap.SPACE


def _word_markup(text: Any, places: list[int], codes: list[int]) -> str:
    """Raised digits after a number are in a `sup`, so that cents or a footnote are not read as a part of it."""
    units = "".join(chr(min(codes[place], 0x10FFFF)) for place in places).replace(chr(_BREAKING_HYPHEN), "-")
    for seam in _BETWEEN_DIGITS.finditer(units):
        start = seam.start()
        if _is_raised(text, places[start], over=places[start - 1]):
            return f"{_escaped(units[:start])}<sup>{_escaped(units[start:])}</sup>"
    return _escaped(units)


def _is_raised(text: Any, place: int, over: int) -> bool:
    left, bottom, _, top = text.get_charbox(over)
    own_left, own_bottom, _, _ = text.get_charbox(place)
    is_beside = own_left > left and own_bottom < top  # and not above, as in a text that is turned
    return bool(is_beside and own_bottom - bottom > _RISE * (top - bottom) and _is_smaller(text, place, than=over))


def _is_smaller(text: Any, place: int, than: int) -> bool:
    """Old-style digits stand at different heights too, but in one size."""
    _, bottom, _, top = text.get_charbox(than, loose=True)
    _, own_bottom, _, own_top = text.get_charbox(place, loose=True)
    return bool(own_top - own_bottom < _SMALLER * (top - bottom))


def _escaped(units: str) -> str:
    """A letter beyond 16 bits may come as two halves."""
    return escape(units.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _markup(lines: list[_Line]) -> str:
    if not lines:
        return ""
    has_spaces = any(word.follows is _Gap.SPACE for line in lines for word in line)
    pieces = ["<div>", _line_markup(lines[0], has_spaces=has_spaces)]
    for above, line in pairwise(lines):
        if _starts_paragraph(line[0], after=above[-1]):
            pieces.append("</div><div>")
        pieces.append(_line_markup(line, has_spaces=has_spaces))
    return "".join([*pieces, "</div>"])


def _starts_paragraph(word: _Word, after: _Word) -> bool:
    return after.bottom - word.top > _PARAGRAPH_GAP * min(word.height, after.height)


def _line_markup(line: _Line, *, has_spaces: bool) -> str:
    """Words that stand far apart, as the cells of a table do, are in separate spans."""
    pieces = [line[0].markup]
    for before, word in pairwise(line):
        is_apart = word.left - before.right > _COLUMN_GAP * word.height
        # A page that prints its spaces would print the one inside a number too.
        are_two_numbers = has_spaces and word.follows is not _Gap.SPACE and _are_digits(before, word)
        pieces += ["</span> <span>" if is_apart or are_two_numbers else " ", word.markup]
    return f"<p><span>{''.join(pieces)}</span></p>"


def _are_digits(before: _Word, word: _Word) -> bool:
    return before.markup[-1].isdigit() and word.markup[0].isdigit()
