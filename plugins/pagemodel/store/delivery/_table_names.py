"""Names of tables and columns that every warehouse takes, and that dlt leaves as they are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from pagemodel.crawl.branches.branch import digest
from pagemodel.model.deliver import Content

_LONGEST = 50  # Postgres takes 63 bytes, and a name may get an ending
_LONGEST_BEFORE_DIGEST = 32


def table_name(model: str, content: Content) -> str:
    """No two models share one. A plain name never has `__`, so that none can be chosen to match another's table."""
    name = _plain(model)
    if name != model:
        name = _marked(model)
    if content is Content.CHANGES:
        return f"{name}__changes"
    return name


def column_names(fields: Collection[str]) -> dict[str, str]:
    """`Unit price` is `unit_price`. Where that would not tell fields apart, the name ends in a digest."""
    uses = Counter(map(_plain, fields))
    names = {}
    for field in fields:
        plain = _plain(field)
        is_clear = uses[plain] == 1 and len(field) <= _LONGEST and _has_latin_letters_only(field)
        names[field] = plain if plain == field or is_clear else _marked(field)
    return names


def _unaccented(text: str) -> str:
    return "".join(sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign))


def _has_latin_letters_only(text: str) -> bool:
    return all(sign.isascii() for sign in _unaccented(text) if sign.isalnum())


def _plain(name: str) -> str:
    plain = "_".join(re.findall(r"[a-z0-9]+", _unaccented(name).lower()))
    if not plain[:1].isalpha():
        plain = f"x{plain}"
    return plain[:_LONGEST].rstrip("_")


def _marked(name: str) -> str:
    return f"{_plain(name)[:_LONGEST_BEFORE_DIGEST].rstrip('_')}__x{digest(name)[:12]}"
