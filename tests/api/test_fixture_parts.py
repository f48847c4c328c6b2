"""The comparison of records, and the search for credentials."""

import base64
import gzip
import html
import io
import json
import zipfile
import zlib
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemodel.api.fixtures._credentials import Credential, masked
from pagemodel.api.fixtures._leaks import leaked
from pagemodel.api.fixtures.changes import compare

values = st.recursive(st.sampled_from([None, True, 1, 1.0, "1", "a"]), lambda inner: st.lists(inner, max_size=2))
records = st.lists(st.dictionaries(st.sampled_from("abc"), values), max_size=4)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(records, records, st.sampled_from([(), ("a",)]))
def test_records_differ_exactly_when_a_line_says_so(expected, got, key):
    is_same = json.dumps(expected, sort_keys=True) == json.dumps(got, sort_keys=True)
    assert is_same == (not list(compare(expected, got, key).lines()))
    assert not list(compare(expected, expected, key).lines())


def test_a_record_without_a_key_is_known_by_its_other_fields():
    saw = {"name": "saw", "offer": {"prices": [1, 2]}}
    dearer = {"name": "saw", "offer": {"prices": [1, 3]}}
    assert list(compare([saw], [{"name": "axe"}, dearer], ()).lines()) == [
        "record 1: offer.prices[1]: expected 2, got 3",
        'added record: {"name": "axe"}',
    ]


def test_long_texts_are_shown_where_they_differ():
    [line] = compare([{"text": "a" * 900 + "old" + "z" * 900}], [{"text": "a" * 900 + "new"}], ()).lines()
    assert "aaoldzz" in line
    assert "aanew" in line
    assert len(line) < 250


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", content)
    return packed.getvalue()


TOKEN = Credential('t0/k+é"n 😀&9', "the token", "masked-t-value")
ESCAPES = [str, quote, quote_plus, html.escape, json.dumps, lambda text: quote(quote(text))]
PACKINGS = [
    bytes,
    gzip.compress,
    zipped,
    base64.b64encode,
    lambda content: b"/path/" + base64.urlsafe_b64encode(b"u:" + content),
    lambda content: base64.b64encode(zipped(content)),
    lambda content: b"%PDF-1.4 stream\n" + zlib.compress(content) + b"\nendstream",
]


@pytest.mark.parametrize("escape", ESCAPES)
def test_a_credential_is_found_however_it_is_packed_until_it_is_masked(escape):
    page = f"<p>{escape(TOKEN.text)}</p>"
    for pack in PACKINGS:
        assert leaked(pack(page.encode()), [TOKEN]) == TOKEN
        assert leaked(pack(masked(page, (TOKEN,)).encode()), [TOKEN]) is None


def test_a_mask_is_no_leak_of_a_secret_that_it_spells():
    weak = Credential("secret", "the password", "${secret.PASSWORD}")
    assert masked("${secret.USER} secret", (weak,)) == "${secret.USER} ${secret.PASSWORD}"
    assert leaked(b"${secret.USER}", [weak]) is None
