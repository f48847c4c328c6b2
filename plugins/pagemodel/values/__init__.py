"""Reads a field's text as the `type` that its model names."""

from pagemodel.values.errors import Unreadable
from pagemodel.values.field_types import FIELD_TYPES, ColumnKind, FieldType, convert

__all__ = ["FIELD_TYPES", "ColumnKind", "FieldType", "Unreadable", "convert"]
