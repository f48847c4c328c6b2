import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pagemodel.errors import UsageError
from pagemodel.formats.input_files import LARGEST_FILE, read_input_file

ROWS = [{"sku": "01234", "city": "Plzeň, CZ"}, {"sku": "A-7", "city": "NO"}]
CLEAN = 'sku,city\n01234,"Plzeň, CZ"\nA-7,NO\n'


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_input_file(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("needed", [(), ("sku",), ("sku", "city")])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("A-7", "sku,city\nA-7"),
        "sku;city\n01234;Plzeň, CZ\nA-7;NO",
        "sku\tcity\n01234\tPlzeň, CZ\nA-7\tNO",
        "sep=:\nsku:city\n01234:Plzeň, CZ\nA-7:NO",
        ' sku , city\n01234 , "Plzeň, CZ"\nA-7, NO ',
        "Shops, spring; draft\n\nsku\tcity\n01234\tPlzeň, CZ\nA-7\tNO",
        "Shops, spring\n\nsku;city\n01234;Plzeň, CZ\nA-7;NO",
        "Shops,\n" + CLEAN,
        "sku\n\n" + CLEAN,
        "# Source: the shop\n" + CLEAN,
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_untidy_tables_read_like_a_clean_one(read, content, needed):
    assert read(content, needed=needed) == ROWS


def test_headings_come_back_in_the_models_spelling(read):
    assert read(" Item Code ,Note\n7,x\n", needed={"item_code"}) == [{"item_code": "7", "Note": "x"}]


def test_a_column_gives_its_filled_values_and_warns_of_the_rest(read, caplog):
    assert read("a,b\n1,x\n2,\n3\n4,x\n", column="B") == ["x", "x"]
    assert "empty in 2 of 4 rows" in caplog.text


def test_a_total_row_is_kept_with_a_warning(read, caplog):
    assert read("brand,shops\nShell,4\nTotal,4\n", column="brand") == ["Shell", "Total"]
    assert "delete it if it is a sum" in caplog.text


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("url\nhttp://a.test/?x=1,2\nhttp://b.test/\n", ["http://a.test/?x=1,2", "http://b.test/"]),
        ("http://a.test/\nhttp://b.test/?x=1;2\n", ["http://a.test/", "http://b.test/?x=1;2"]),
        ("01234\n56789\n", ["01234", "56789"]),
        ("AB-1\nC-22\n", ["AB-1", "C-22"]),
        ("ean13\n4006381333931\n", ["4006381333931"]),
        ('"city",\n"Praha",\n"Brno",\n', ["Praha", "Brno"]),
        ("# Source: a\ncity\nPraha\n", ["Praha"]),
    ],
)
def test_one_column_gives_plain_values(read, content, values):
    assert read(content) == values


@pytest.mark.parametrize(
    "content",
    [
        "town\nNew York\n\nBrno\nPraha\n",
        "Town name\r\r\nNew York\r\r\nBrno\r\r\n",
        "Page address\n\nhttp://a.test/\nhttp://b.test/\n",
        "Item code\n\nAB-1\nC-22\n",
        "110 00\n\n602 00\n301 00\n",
        "Zip code\n110 00\n\n602 00\n",
    ],
)
def test_a_blank_row_in_one_column_changes_nothing(read, content):
    clean = "\n".join(filter(None, content.splitlines()))
    assert read(content) == read(clean)


def test_an_assumed_heading_is_named(read, caplog):
    assert read("Praha\nBrno\n") == ["Brno"]
    assert '"Praha" is taken as a heading' in caplog.text


def test_a_named_single_column_may_hold_commas_under_a_title(read):
    assert read("Our towns\n\ncity\nPraha, CZ\nBrno, CZ\n", column="city") == ["Praha, CZ", "Brno, CZ"]


def test_text_is_a_value_per_line(read):
    assert read('\ufeffurl\r\n\r\n a,b \r\n#tag\n"q"', "in.txt") == ["url", "a,b", "#tag", '"q"']


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("in.json", '["a", 1.50, true, null, 123456789012345678901]', ["a", "1.50", "true", "123456789012345678901"]),
        ("in.json", '{"count": 1, "items": [{"a": 1, "b": [1.0, "é"]}]}', [{"a": "1", "b": '[1.0, "é"]'}]),
        ("in.json", '[{"id": "A"}, {"id": "B"}]', ["A", "B"]),
        ("in.json", "[]", []),
        ("in.jsonl", '{"a": 1}\r\n\r\n{"A": 2, "b": "x\u2028y"}', [{"a": "1", "b": ""}, {"a": "2", "b": "x\u2028y"}]),
    ],
)
def test_json(read, name, content, expected):
    assert read(content, name) == expected


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("in.csv", CLEAN, {"needed": ["price"]}, 'line 1: no column "price"; the headings are "sku", "city"'),
        ("in.csv", "a;b\n1;2\n", {"column": "c"}, 'the headings are "a", "b"'),
        ("in.csv", "a,A\n1,2\n", {"column": "a"}, "2 columns are headed"),
        ("in.csv", "a,b\n1,2\n3,4,5\n", {"column": "a"}, "line 3: more cells"),
        ("in.csv", "a,b\n1,2,3\n3,4,5\n", {}, "line 2: more cells"),
        ("in.csv", 'a,b\n1,"open\n3,4\n', {}, "line 2: a quoted value"),
        ("in.csv", "city\nPraha, CZ\nBrno, CZ\n", {}, "line 2: .* set `column`"),
        ("in.csv", "Towns, 2026\n\ncity\nPraha\n", {}, "may be a title"),
        ("in.csv", "Our towns\n\ncity\nPraha\n", {}, "may be a title"),
        ("in.csv", "Our towns\nas of May\n\ncity\nPraha\n", {}, "may be a title"),
        ("in.csv", "Report\nas of May\n\nsku\nAB-1\nC-22\n", {}, "may be a title"),
        ("in.csv", "Our towns\n\n\n\ncity\n\nPraha\n", {}, "may be a title"),
        ("in.csv", "http://a.test/,A\nhttp://b.test/,B\n", {}, "add a row of headings"),
        ("in.csv", "city\nPlzeň\n".encode("cp1250"), {}, "line 2: this is not UTF-8"),
        ("in.csv", "city\n".encode("utf-16-le"), {}, "not UTF-8"),
        ("in.csv", "\n", {}, "is empty"),
        ("in.csv", CLEAN, {"sheet": "x"}, "remove `sheet`"),
        ("in.pdf", CLEAN, {}, "save it as .csv"),
        ("in.json", '["a"]', {"column": "sku"}, "list of values"),
        ("in.json", '{"a": 1}\n{"a": 2}', {}, "line 2.*jsonl"),
        ("in.json", '{"sku": 1, "tags": ["x"]}', {}, "not clear"),
        ("in.json", '[{"a": 1}, 2]', {}, "item 2"),
        ("in.jsonl", '{"a": 1}\n{"a": 1, "a": 2}', {}, "line 2: .* twice"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, name, content, options, message):
    with pytest.raises(UsageError, match=f"{name}.*{message}"):
        read(content, name, **options)


def test_missing_and_oversized_files(tmp_path):
    path = tmp_path / "in.txt"
    with pytest.raises(UsageError, match="No such file"):
        read_input_file(path)
    with path.open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    with pytest.raises(UsageError, match="larger than 32 MB"):
        read_input_file(path)


cells = st.text('ab1é ,;|\t"\n', min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.fixed_dictionaries({"sku": cells, "city": cells}), max_size=5), st.sampled_from(",;\t|"))
def test_reads_what_a_csv_writer_wrote(read, rows, delimiter):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["sku", "city"], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    assert read(text.getvalue(), needed=["sku"]) == rows
    assert read(text.getvalue()) == rows
