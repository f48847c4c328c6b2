"""Makes a field's value of what was read: `replace`, `regex`, `split`, `map`, `format` with `type`, and `join`.

Nothing here needs a branch or a live page, so a preview or a repair can call it.
"""

import unicodedata
from collections.abc import Iterable
from typing import Any

from pagemodel.crawl.fields._split_digits import is_set_apart
from pagemodel.crawl.fields.conversion import ABSENT, Raw, Setting, converted, is_numeric, picked, replaced
from pagemodel.masking import shortened
from pagemodel.model.fields import Typed
from pagemodel.model.templates import Lookup, as_text, fill_text, fill_value
from pagemodel.page.document import Element, Value, clean
from pagemodel.values import Unreadable, convert
from pagemodel.values.errors import unreadable

_KEYS_SHOWN = 12


class Lacking(Exception):
    """`map` lacks a text, or a part of a list has no value, and the field does not allow that."""


def cleaned(raw: Raw, spec: Typed, setting: Setting) -> Any:
    """The value of one match, which may be `ABSENT`. Raises `Lacking`, `Unreadable` or `Hopeless`.

    Under `all` it is not joined yet, as `joined` takes the values of all matches.
    """
    if not spec.cleans:
        return _typed(picked(raw, spec, setting), spec, _for_number(raw, spec, setting))
    if isinstance(raw.value, list) and spec.type != "json":
        value = [value for member in raw.value for value in _values_of_member(member, spec, setting)]
    else:
        value = _from_text(raw, spec, setting)
    if value is ABSENT or spec.join is None or spec.reads_every_match:
        return value
    return joined(value if isinstance(value, list) else [value], spec)


def joined(values: Iterable[Any], spec: Typed) -> Any:
    """One text of those that are neither null nor empty. With none, it is `ABSENT` if the field may be."""
    assert spec.join is not None
    text = spec.join.join(filter(None, map(as_text, values)))
    if not text and spec.may_be_absent:
        return ABSENT
    return text


def _from_text(raw: Raw, spec: Typed, setting: Setting) -> Any:
    kept = picked(_rewritten(raw, spec, setting), spec, setting)
    if kept is None:
        return ABSENT
    setting = _for_number(raw, spec, setting)
    if spec.split is None:
        return _translated(kept, spec, setting)
    parts = filter(None, map(str.strip, as_text(kept).split(spec.split)))
    return [_present(_translated(part, spec, setting), part, spec, setting) for part in parts]


def _for_number(raw: Raw, spec: Typed, setting: Setting) -> Setting:
    """A point is a decimal mark in any locale if the value was a number, or if `replace` has made it of a comma."""
    if not is_numeric(spec.type):
        return setting
    if isinstance(raw.value, float) or _replaces_its_comma(raw, spec):
        return setting._replace(locale="en")
    return setting


def _replaces_its_comma(raw: Raw, spec: Typed) -> bool:
    commas = (pattern for pattern, text in (spec.replace or {}).items() if "," in pattern and text.strip() == ".")
    return any(commas) and "," in as_text(raw.value)


def _values_of_member(member: Any, spec: Typed, setting: Setting) -> list[Any]:
    """What one member of a JSON list gives."""
    if member is None and "null" not in (spec.map or ()):
        return [None]
    value = _from_text(Raw(or_null(member)), spec, setting)
    if value is ABSENT or spec.split is None:
        return [_present(value, member, spec, setting)]
    return list(value)


def or_null(value: Any) -> Any:
    """`map` knows JSON's null by that word."""
    return "null" if value is None else value


def _present(value: Any, part: Any, spec: Typed, setting: Setting) -> Any:
    if value is not ABSENT:
        return value
    if spec.may_be_absent:
        return default_of(spec, setting.lookup, setting.timezone)
    shown = shortened(as_text(part), 80)
    raise Lacking(f"no {spec.type or 'value'} in the part “{shown}”; add `optional: true` if that is fine")


def _rewritten(raw: Raw, spec: Typed, setting: Setting) -> Raw:
    if not spec.replace:
        return raw
    before = as_text(raw.value)
    text = before
    for pattern, replacement in spec.replace.items():
        text = replaced(pattern, replacement, text, setting.lookup)
    text = text.strip()
    if len(raw.runs) > 1 and is_numeric(spec.type):
        around = setting.item if isinstance(setting.item, Element) else None
        if is_set_apart(before, raw.runs, around) and not is_set_apart(text, raw.runs, around):
            raise unreadable(before, "has digits that its markup sets apart, and `replace` changed them; leave it out")
    return Raw(text, raw.runs)


def _translated(value: Any, spec: Typed, setting: Setting) -> Any:
    if spec.map is None:
        return _typed(value, spec, setting)
    text = as_text(value)
    key = _key_for(text, spec.map)
    if key is None and spec.may_be_absent:
        return ABSENT
    if key is None:
        keys = ", ".join(f"“{key}”" for key in list(spec.map)[:_KEYS_SHOWN])
        raise Lacking(f"`map` lacks “{shortened(text, 80)}”; add it beside {keys}, or give a `default`")
    if (template := spec.map[key]) is None:
        return None
    if is_numeric(spec.type):
        setting = setting._replace(locale="en", item=Value(template))  # the model wrote it, not the site
    return _typed(fill_text(template, setting.lookup), spec, setting)


def _key_for(text: str, keys: dict[str, str | None]) -> str | None:
    """The key that is this text, or else the only one that is but for letter case and spacing."""
    if text in keys:
        return text
    wanted = _loosely(text)
    alike = [key for key in keys if _loosely(key) == wanted]
    return alike[0] if len(alike) == 1 else None


def _loosely(text: str) -> str:
    return unicodedata.normalize("NFC", clean(text)).casefold()


def _typed(value: Any, spec: Typed, setting: Setting) -> Any:
    if value is not None and spec.type is not None:
        value = converted(value, spec.type, spec, setting)
    return ABSENT if value is None else value


def filled(value: Any, lookup: Lookup) -> Any:
    if isinstance(value, list):
        return [filled(inner, lookup) for inner in value]
    if isinstance(value, dict):
        return {key: filled(inner, lookup) for key, inner in value.items()}
    if isinstance(value, str):
        return fill_value(value, lookup)
    return value


def default_of(spec: Typed, lookup: Lookup, timezone: str) -> Any:
    """A default is text as typed, and is read as the field's type where it can be."""
    default = filled(spec.default, lookup)
    type_name = spec.type
    keeps_types = getattr(spec, "json_path", None) or spec.compute
    if type_name is None and keeps_types and not (spec.regex or spec.cleans):
        type_name = "json"
    if type_name is None or not isinstance(default, str):
        return default
    try:
        value = convert(default, type_name, locale="en", timezone=timezone)
    except Unreadable:
        return default
    if value is None:
        return default
    return value
