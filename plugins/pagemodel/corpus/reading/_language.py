"""The language of a text."""

import re
from functools import cache
from typing import Any

_ENOUGH = 100  # characters
_SLICE = 200
_TAG = re.compile(r"\s*([a-z]{2})(?![a-z])")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages([label for label in identifier.labels if len(label) == 2])
    return identifier


def language_of(text: str, declared: str | None = None) -> str | None:
    """The ISO 639-1 code. Templates often declare a wrong one, so that counts only where there is little text."""
    if len(text) < _ENOUGH and (tag := _TAG.match((declared or "").lower())):
        return tag[1]
    if len(text) > 4 * _SLICE:  # from within, as menus and footers fill the ends
        text = " ".join(text[len(text) * fifth // 5 :][:_SLICE] for fifth in (1, 2, 3))
    if not any(map(str.isalpha, text)):
        return None
    language, _ = _identifier().classify(text)
    return str(language)
