import json

import pytest

from pagemodel.store.ledger.rows import record_json, storable


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("a\0b", "ab"),
        ("é\ud800", "é\ufffd"),
        ("\\u0000", "\\u0000"),
        (float("nan"), None),
        ((1.5, float("-inf")), [1.5, None]),
        ([1e22, 1e-7, 0.1 + 0.2, 10**30, "\x01\u2028"], [1e22, 1e-7, 0.1 + 0.2, 10**30, "\x01\u2028"]),
        ({"a\0": ["😀"]}, {"a": ["😀"]}),
        ({"a\ud800": 1}, {"a\ufffd": 1}),
    ],
    ids=ascii,
)
def test_what_postgres_or_json_cannot_hold_is_cleaned_out(given, kept):
    assert storable(given) == kept
    assert json.loads(record_json({"field": given})) == {"field": kept}
