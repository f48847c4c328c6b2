"""Reads a field's text as the `type` that its model names."""

from pagemodel.values._field_types import FIELD_TYPES, ColumnKind, FieldType, convert
from pagemodel.values.errors import Unreadable

__all__ = ["FIELD_TYPES", "ColumnKind", "FieldType", "Unreadable", "convert"]
