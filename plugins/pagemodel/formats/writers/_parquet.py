"""Parquet, with the narrowest type for each column that holds all of its values exactly."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from pagemodel.extras import require_extra
from pagemodel.formats.outputs import OutputFormat, Record
from pagemodel.formats.writers._json import encodable, to_text
from pagemodel.formats.writers._spool import Spool

# The name of a scalar type, a list of one shape, or a shape per key.
Shape = str | list["Shape"] | dict[str, "Shape"]

_NULL = "null"
_MIXED = "mixed"
# `int` is an integer that a float holds exactly, and `long` one that it may not.
_WIDER = {frozenset(("int", "long")): "long", frozenset(("int", "float")): "float"}
_ARROW_TYPES = {"bool": "bool", "int": "int64", "long": "int64", "float": "float64"}
# Beyond these, a value is a lookup table or a tree, which readers handle badly as a struct.
_MOST_KEYS = 200
_DEEPEST = 16


def write_parquet(records: Iterable[Record], path: Path, columns: Sequence[str], like: Record | None = None) -> None:
    import pyarrow
    import pyarrow.parquet

    spool = Spool(records, path, columns)
    shapes: dict[str, Shape] = dict.fromkeys(spool.columns, _NULL)
    for record in chain([like or {}], spool):
        for name, value in record.items():
            shapes[name] = _widen(shapes[name], value, 0)
    schema = pyarrow.schema([(encodable(name), _arrow_type(shape)) for name, shape in shapes.items()])
    with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in spool.batches():
            arrays = [[_fit(record.get(name), shape) for record in batch] for name, shape in shapes.items()]
            writer.write_table(pyarrow.table(arrays, schema=schema))


def _widen(shape: Shape, value: object, depth: int) -> Shape:
    """The shape that holds `value` as well as everything that `shape` holds."""
    if value is None or shape == _MIXED:
        return shape
    if depth > _DEEPEST:
        return _MIXED
    if isinstance(value, list):
        return _widen_list(shape, value, depth)
    if isinstance(value, dict):
        return _widen_struct(shape, value, depth)
    kind = _scalar_kind(value)
    if shape in (_NULL, kind):
        return kind
    if not isinstance(shape, str):
        return _MIXED
    return _WIDER.get(frozenset((shape, kind)), _MIXED)


def _widen_list(shape: Shape, items: list[object], depth: int) -> Shape:
    if shape == _NULL:
        shape = [_NULL]
    if not isinstance(shape, list):
        return _MIXED
    [inner] = shape
    for item in items:
        inner = _widen(inner, item, depth + 1)
    return [inner]


def _widen_struct(shape: Shape, members: dict[str, object], depth: int) -> Shape:
    if shape == _NULL:
        shape = {}
    if not isinstance(shape, dict):
        return _MIXED
    for key, item in members.items():
        shape[key] = _widen(shape.get(key, _NULL), item, depth + 1)
    if len(shape) > _MOST_KEYS:
        return _MIXED
    return shape


def _scalar_kind(value: object) -> str:
    if type(value) is not int:
        return type(value).__name__
    if abs(value) <= 2**53:
        return "int"
    if -(2**63) <= value < 2**63:
        return "long"
    return _MIXED


def _arrow_type(shape: Shape) -> Any:
    import pyarrow

    if isinstance(shape, str):
        return pyarrow.type_for_alias(_ARROW_TYPES.get(shape, "string"))
    if isinstance(shape, list):
        return pyarrow.list_(_arrow_type(shape[0]))
    # Parquet has no struct without fields.
    if not shape:
        return pyarrow.string()
    return pyarrow.struct([(encodable(key), _arrow_type(inner)) for key, inner in shape.items()])


def _fit(value: Any, shape: Shape) -> object:
    if value is None:
        return None
    if isinstance(shape, list):
        return [_fit(item, shape[0]) for item in value]
    if isinstance(shape, str):
        return value if shape in _ARROW_TYPES else to_text(value)
    if not shape:
        return to_text(value)
    return {encodable(key): _fit(value.get(key), inner) for key, inner in shape.items()}


def _require_pyarrow(path: Path) -> None:
    require_extra("parquet", f"{path}: writing Parquet")


PARQUET = OutputFormat(
    write_parquet, media_type="application/vnd.apache.parquet", check=_require_pyarrow, write_like=write_parquet
)
