"""The page-model format: typed steps, loading, errors with file and line, and the JSON Schema."""

from pagemodel.model.definition import Model
from pagemodel.model.loader import ModelError, load_model, parse_model
from pagemodel.model.schema import json_schema

__all__ = ["Model", "ModelError", "json_schema", "load_model", "parse_model"]
