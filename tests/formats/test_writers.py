import csv
import json
import sys
import tracemalloc

import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from pagemodel.errors import UsageError
from pagemodel.formats.writers import _xlsx, check_output, write_records

TABLES = [".csv", ".xlsx", ".parquet"]
FORMATS = [".jsonl", ".json", *TABLES]


def read_back(path):
    """Records for JSON; for a table, its header and rows."""
    match path.suffix:
        case ".jsonl":
            return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        case ".json":
            return json.loads(path.read_bytes())
        case ".csv":
            with path.open(encoding="utf-8-sig", newline="") as file:
                return list(csv.reader(file))
        case ".xlsx":
            return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    table = pyarrow.parquet.read_table(path)
    return [table.column_names, *(list(row.values()) for row in table.to_pylist())]


def column_of(values, path):
    write_records(({"v": value} for value in values), path)
    return [row[0] for row in read_back(path)[1:]]


@pytest.mark.parametrize("suffix", TABLES)
def test_a_column_that_first_appears_in_the_last_record(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    assert write_records(iter([{"a": "1", "b": "é"}] * 2000 + [{"late": "x"}]), path, columns=["b"]) == 2001
    rows = read_back(path)
    assert (rows[0], rows[1][:2], rows[-1][2], len(rows)) == (["b", "a", "late"], ["é", "1"], "x", 2002)


@pytest.mark.parametrize("columns", [[], ["a", "b"]])
@pytest.mark.parametrize("suffix", FORMATS)
def test_no_records(tmp_path, suffix, columns):
    path = tmp_path / f"out{suffix}"
    assert write_records([], path, columns=columns) == 0
    assert [row for row in read_back(path) if row] == ([columns] if columns and suffix in TABLES else [])


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, suffix):
    def records():
        yield {"a": 1}
        raise ConnectionError

    path = tmp_path / f"out{suffix}"
    path.write_text("old")
    with pytest.raises(ConnectionError):
        write_records(records(), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_link_and_its_targets_mode_are_kept(tmp_path):
    target, link = tmp_path / "real.json", tmp_path / "link.json"
    target.touch(mode=0o600)
    link.symlink_to(target)
    write_records([{"a": 1}], link)
    assert (link.is_symlink(), target.stat().st_mode & 0o777, read_back(target)) == (True, 0o600, [{"a": 1}])


def test_csv_in_a_spreadsheet(tmp_path):
    values = ["=1+1", "+420 1", "@a", "-a", " =1", "-5", -5.5, None, True, ["é", 1], 'a,"b"\nc']
    cells = ["'=1+1", "'+420 1", "'@a", "'-a", "' =1", "-5", "-5.5", "", "true", '["é", 1]', 'a,"b"\nc']
    assert column_of(values, tmp_path / "out.csv") == cells
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_xlsx_keeps_values_and_types(tmp_path):
    same = ["=1+1", "{=A1}", "01234", " é ", "<r>a & b</r>", "_x0041_", "a\r\nb", -5, 0.1 + 0.2, 1e300, True]
    assert column_of([*same, 2**53 + 1, {"a": [1]}], tmp_path / "out.xlsx") == [*same, str(2**53 + 1), '{"a": [1]}']


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"text": "x" * 32_768}], "field text of record 1"),
        ([{}, {"text": "😀" * 16_384}], "field text of record 2"),
        ([dict.fromkeys(map(str, range(16_385)))], "16,384 columns"),
        ([{"a": 1}] * 4, "3 records"),
    ],
)
def test_xlsx_limits(tmp_path, monkeypatch, records, message):
    monkeypatch.setattr(_xlsx, "MOST_RECORDS", 3)
    with pytest.raises(UsageError, match=f"out.xlsx was not written.*{message}"):
        write_records(records, tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, None, 2**63 - 1], [1, None, 2**63 - 1]),
        ([1, 1.5], [1.0, 1.5]),
        ([2**53 + 1, 1.5], [str(2**53 + 1), "1.5"]),
        ([1, 10**30], ["1", str(10**30)]),
        ([1, True, "n/a", [1]], ["1", "true", "n/a", "[1]"]),
        ([[], ["a", None]], [[], ["a", None]]),
        ([[{"a": 1}], [{"b": "x"}]], [[{"a": 1, "b": None}], [{"a": None, "b": "x"}]]),
        ([{}, None], ["{}", None]),
    ],
)
def test_parquet_types(tmp_path, values, expected):
    assert repr(column_of(values, tmp_path / "out.parquet")) == repr(expected)


@pytest.mark.parametrize("suffix", TABLES)
def test_half_an_emoji_is_spelled_out(tmp_path, suffix):
    assert column_of(["a\ud83d"], tmp_path / f"out{suffix}") == ["a\\ud83d"]


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(json_values, max_size=4))
def test_any_json_can_be_written(tmp_path, values):
    records = [{"id": "\u2028", "v": value} for value in values]
    for suffix in FORMATS:
        path = tmp_path / f"out{suffix}"
        write_records(records, path, columns=["id"])
        assert len(read_back(path)) == len(records) + 1 if suffix in TABLES else read_back(path) == records


@pytest.mark.slow
@pytest.mark.parametrize("suffix", FORMATS)
def test_memory_does_not_grow_with_the_records(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    write_records([{"text": "imports come first"}], path)
    tracemalloc.start()
    try:
        write_records(({"text": f"{number:<30000}."} for number in range(1500)), path)
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()


def test_check_output(tmp_path, monkeypatch):
    check_output(tmp_path / "out.CSV")
    assert not list(tmp_path.iterdir())
    (tmp_path / "folder.csv").mkdir()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    for name, message in [
        ("out.xml", ".csv, .json, .jsonl"),
        ("missing/out.csv", "create that folder"),
        ("folder.csv", "not a file"),
        ("out.parquet", r"pip install -e '\.\[parquet\]'"),
    ]:
        with pytest.raises(UsageError, match=message):
            check_output(tmp_path / name)
