"""A reader for each format of input file. All give a `Table` of text."""

from pagemodel.formats.readers._delimited import read_delimited
from pagemodel.formats.readers._json import read_json
from pagemodel.formats.readers._table import MEGABYTE, Table, UnclearHeader, heading_key, looks_like_a_value
from pagemodel.formats.readers._workbook import NumberText, read_workbook, sheet_names

__all__ = [
    "MEGABYTE",
    "NumberText",
    "Table",
    "UnclearHeader",
    "heading_key",
    "looks_like_a_value",
    "read_delimited",
    "read_json",
    "read_workbook",
    "sheet_names",
]
