"""What a subscriber follows: a model's records, or those of one section or with one keyword."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

from pagemodel.content.keywords import words_of
from pagemodel.model.usage import texts_in

_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Lao, Japanese and Chinese
_ALL_BUT_THE_PATH = re.compile(r"^\w+://[^/]*|[?#].*")


class Interest(NamedTuple):
    """A filter on records. One with neither a section nor a keyword takes them all."""

    section: str | None = None
    keyword: str | None = None

    def takes(self, record: dict[str, Any] | None) -> bool:
        return record is not None and self._is_in_section(record) and self._has_keyword(record)

    def _is_in_section(self, record: dict[str, Any]) -> bool:
        """Whether a folder of its `url`, or its field `section`, names the section."""
        if not self.section:
            return True
        wanted = self.section.strip("/ ").casefold()
        path = unquote(_ALL_BUT_THE_PATH.sub("", str(record.get("url") or "")))
        if f"/{wanted}/" in path.casefold():
            return True
        return any(name.strip().casefold() == wanted for name in texts_in(record.get("section")))

    def _has_keyword(self, record: dict[str, Any]) -> bool:
        if not self.keyword:
            return True
        texts = (text for text in texts_in(record) if not text.startswith(("http://", "https://")))
        if _UNSPACED.search(self.keyword):
            return any(self.keyword.lower() in text.lower() for text in texts)
        wanted = _spaced(self.keyword)
        return any(wanted in _spaced(text) for text in texts)


def _spaced(text: str) -> str:
    """The words between spaces, so that “art” is not found in “party”, though “Obama” is in “Obama's”."""
    words = words_of(re.sub("['’.&-]", " ", text))
    return f" {' '.join(words)} "
