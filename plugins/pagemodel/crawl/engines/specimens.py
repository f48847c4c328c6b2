"""Pages and data answers in the form in which they are compared with their precedents."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from pagemodel.crawl.lists.looks import barrier_in, is_same_outline
from pagemodel.page.answers import Answer, Form
from pagemodel.page.document import Document
from pagemodel.page.outlines import is_error, outline

_NAME = re.compile(r"[A-Za-z_-]*")  # up to the number that a class may have
_ENDING = 16  # characters
_PARTS_PER_SLIP = 12  # of which a page may lack one and still be of the kind


@dataclass
class AnswerSpecimen:
    """An answer to a page's own request. A page shows a placeholder for a bad one, and no error."""

    answer: Answer

    @property
    def has_failed(self) -> bool:
        return self.answer.has_failed

    def admits(self, other: "AnswerSpecimen", *, strictly: bool) -> bool:
        known = self.answer
        answer = other.answer
        if (known.status, known.form, known.is_error) != (answer.status, answer.form, answer.is_error):
            return False
        if answer.form is not Form.JSON or known.outline == answer.outline:
            return True
        return is_same_outline(known.outline, answer.outline)

    def __str__(self) -> str:
        return f"{self.answer}, from {self.answer.endpoint}"


class PageSpecimen:
    """A page, by its tags and classes or its JSON's keys."""

    def __init__(self, document: Document, model_text: str) -> None:
        self._model_text = model_text
        self.url = document.url
        self.title = document.title
        self._ending = document.served and document.served[-_ENDING:]
        if document.data is not None:
            self.parts = {name.removesuffix("[]") for name in outline(document.data.value)}
            self.has_failed = is_error(document.data.value)
        else:
            names = document.markup_names
            first_classes = {_NAME.findall(classes[0])[0] for classes in names.class_lists if classes}
            self.parts = names.tags | {f".{name}" for name in first_classes if name}
            self.has_failed = False
        self.parts.add(f"<{document.kind}>")
        self.barrier = barrier_in(document)

    def admits(self, other: "PageSpecimen", *, strictly: bool) -> bool:
        """Whether the other page is of this kind, which comes to be known by the parts that all its pages have."""
        shared = self.parts & other.parts
        if strictly:
            expected = max(self.parts, other.parts, key=len)
            differing = self.parts ^ other.parts
        else:
            expected = self.parts
            differing = self.parts - shared
        if len(expected - shared) > len(expected) // _PARTS_PER_SLIP:
            return False
        if any(part.startswith(".") and part in self._model_text for part in differing):
            return False  # the model reads there
        if (self.barrier, self.has_failed) != (other.barrier, other.has_failed):
            return False
        self.parts = shared
        return True

    def ends_like(self, document: Document) -> bool:
        """Whether that page, as it was served, has come to its end."""
        return bool(self._ending and document.served and document.served.endswith(self._ending))

    def stands_in_for(self, url: str, usual: list["PageSpecimen"]) -> bool:
        """Whether its barrier has come in place of the page at that URL, and is not a part of that page."""
        if urlsplit(url).path.rstrip("/") != urlsplit(self.url).path.rstrip("/"):
            return True
        if any(known.barrier and known.title == self.title != "" and known.url != self.url for known in usual):
            return True
        return all(2 * len(known.parts & self.parts) < len(known.parts) for known in usual if not known.barrier)

    def __str__(self) -> str:
        return self.barrier or "a page unlike the others"
