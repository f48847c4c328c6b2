"""Where a corpus is kept, and its tables. Each table is a folder of Parquet files, with one or more for each source."""

import pyarrow as pa

_TEXT = pa.string()
_PAIRS = pa.list_(pa.struct([("name", _TEXT), ("value", _TEXT)]))

PAGES = pa.schema(
    [
        ("url", _TEXT),
        ("host", _TEXT),
        ("domain", _TEXT),  # the registrable one
        ("captured", pa.timestamp("us", "UTC")),
        ("status", pa.int32()),
        ("title", _TEXT),
        ("text", _TEXT),
        ("language", _TEXT),  # ISO 639-1
        ("headers", _PAIRS),  # names in lower case; no Set-Cookie
        ("cookies", _PAIRS),  # those that the response set
        ("meta", _PAIRS),  # by name or property, in lower case
        ("scripts", pa.list_(_TEXT)),  # the absolute URL of each
        ("html", _TEXT),  # the start and the end of the markup, for rules that read it
        ("source", _TEXT),
    ]
)
LINKS = pa.schema(
    [
        ("url", _TEXT),
        ("host", _TEXT),
        ("domain", _TEXT),
        ("captured", pa.timestamp("us", "UTC")),
        ("target", _TEXT),  # absolute, without its fragment
        ("target_host", _TEXT),
        ("target_domain", _TEXT),
        ("anchor", _TEXT),
        ("nofollow", pa.bool_()),
    ]
)
TABLES = {"pages": PAGES, "links": LINKS}
