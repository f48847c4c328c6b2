"""Answers that are files: which of them a step takes, and the document that keeps one's bytes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, auto

from pagemodel.page.document import Document
from pagemodel.page.errors import NotAPage

# Besides their own types, servers send CSV as Excel's, and anything as a "download".
_TYPE_PARTS = ("pdf", "csv", "excel", "spreadsheetml", "xls", "download", "binary", "unknown")


class Taken(Enum):
    """What a load or a click accepts as its page."""

    PAGES = auto()  # HTML, XML, JSON and text; anything else is refused by its headers
    FILES = auto()  # those, and PDFs and workbooks
    SAVED_FILES = auto()  # those, and a file that the page saves by script or by a `download` link


_TAKEN = ContextVar("taken", default=Taken.FILES)


def taken() -> Taken:
    return _TAKEN.get()


@contextmanager
def taking(what: Taken) -> Iterator[None]:
    """Holds for the running task, in every engine and in a replay."""
    token = _TAKEN.set(what)
    try:
        yield
    finally:
        _TAKEN.reset(token)


def is_file_type(media_type: str) -> bool:
    """Whether a PDF, a workbook or a CSV file may come under this type."""
    return any(part in media_type for part in _TYPE_PARTS)


def is_pdf(content: bytes) -> bool:
    return content[:1024].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF")


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in content


def refuse_workbook(document: Document) -> None:
    """For the steps that would take one for a blank page."""
    if document.kind == "workbook":
        raise NotAPage("this is a workbook, not a page; `table: .` reads it, and `download` stores it", document.url)


@dataclass(eq=False)
class FileDocument(Document):
    """A PDF, a workbook or a text. Its markup would not give it back, so it keeps what it was parsed from."""

    content: bytes = b""
    content_type: str = ""
    stated_title: str = ""  # a PDF's. It is kept out of the tree, whose text is to be what is printed

    @property
    def title(self) -> str:
        return self.stated_title or super().title
