"""A folder's defaults: the keys that its models take from one file, unless they say otherwise."""

from typing import Any

from pagemodel.model.shape import listed, suggestion
from pagemodel.model.shared_files import SHARED
from pagemodel.model.source import LinedDict, SourceError

DEFAULTS_FILE = f"{SHARED}/defaults.yaml"
DEFAULTS_FILES = (DEFAULTS_FILE, f"{SHARED}/defaults.yml", f"{SHARED}/defaults.json")
DEFAULT_KEYS = ("site", "checks", "notify", "deliver", "airflow", "browser")

_OF_FREE_NAMES = ("headers", "min_fill")  # these merge name by name; any other key's value is taken whole
_RECIPIENTS = {"to", "webhook", "folder", "warehouse"}


def keys_taken(given: Any) -> tuple[str, ...]:
    """Reads a model's `defaults`: true, false, or the keys that it takes."""
    if str(given).lower() in ("true", "yes", "on"):
        return DEFAULT_KEYS
    if str(given).lower() in ("false", "no", "off", "none"):
        return ()
    for key in listed(given):
        if key not in DEFAULT_KEYS:
            advice = suggestion(str(key), DEFAULT_KEYS)
            raise ValueError(f"`defaults` takes false, or a list of the keys to take, and `{key}` is none; {advice}")
    return tuple(listed(given))


def checked_defaults(defaults: Any, first_line: int) -> LinedDict:
    """The data of a file of defaults, whose values are checked as those of each model."""
    if defaults is None:
        return LinedDict(first_line)
    if not isinstance(defaults, LinedDict):
        raise SourceError(first_line, f"the defaults are a mapping with any of: {', '.join(DEFAULT_KEYS)}")
    defaults.pop("$schema", None)
    for key in defaults:
        if key not in DEFAULT_KEYS:
            raise SourceError(defaults.lines[key], f"`{key}` cannot be a default; {suggestion(key, DEFAULT_KEYS)}")
    return defaults


class Merger:
    """Adds defaults to a model's data."""

    def __init__(self) -> None:
        self.merged_lines: dict[int, int] = {}  # for a mapping of the model's, the line of the one that was merged in

    def merge(self, data: LinedDict, defaults: LinedDict, keys: tuple[str, ...]) -> None:
        for key in defaults:
            if key in keys:
                self._merge_key(data, defaults, key)

    def _merge_key(self, own: LinedDict, defaults: LinedDict, key: str) -> None:
        if key not in own:
            _take(own, defaults, key)
            return
        mapping = own[key]
        default = defaults[key]
        if not (isinstance(mapping, LinedDict) and isinstance(default, LinedDict)):
            return
        is_of_free_names = key in _OF_FREE_NAMES
        if not is_of_free_names and _RECIPIENTS & mapping.keys():
            return  # the options for one recipient are not those for another
        self.merged_lines[own.lines[key]] = defaults.lines[key]
        mapping = _copy_of(mapping)  # by a YAML alias it may be a request's too, which must get no default
        own[key] = mapping
        for inner in default:
            if not is_of_free_names and inner in _OF_FREE_NAMES:
                self._merge_key(mapping, default, inner)
            elif not _has(mapping, inner, in_any_case=key == "headers"):
                _take(mapping, default, inner)


def _has(mapping: LinedDict, key: str, *, in_any_case: bool) -> bool:
    if in_any_case:
        return key.lower() in map(str.lower, mapping)
    return key in mapping


def _copy_of(mapping: LinedDict) -> LinedDict:
    copy = LinedDict(mapping.line)
    for key in mapping:
        _take(copy, mapping, key)
    return copy


def _take(own: LinedDict, defaults: LinedDict, key: str) -> None:
    own[key] = defaults[key]
    own.lines[key] = defaults.lines[key]
