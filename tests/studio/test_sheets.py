"""Inputs that are typed, pasted or uploaded: a run gets the rows that the preview showed."""

import io

import pytest
import xlsxwriter

from pagemodel.errors import UsageError
from pagemodel.formats.input_files import read_input_file
from pagemodel.studio.editor._sheets import LARGEST_UPLOAD, MOST_IN_A_MODEL, Reading, kept_as_input, read_sheet
from pagemodel.studio.operations.folder import Folder

HEADINGS = ["town", "zip"]
ROWS = [["Plzeň", "01234"], ["Brno, střed", "602 00"]]


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (None, "town\tzip\r\nPlzeň\t01234\r\nBrno, střed\t602 00\r\n".encode()),
        (None, "```\ntown\tzip\nPlzeň\t01234\nBrno, střed\t602 00\n```\n".encode()),
        ("a.csv", 'town,zip\nPlzeň,01234\n"Brno, střed",602 00'.encode()),
        ("A.CSV", "\ufeffOur towns;\r\n\r\ntown;zip\r\nPlzeň;01234\r\n;\r\nBrno, střed;602 00\r\n".encode()),
        ("a.xlsx", workbook(about=[["Exported"]], towns=[["Our towns"], [], HEADINGS, *ROWS])),
    ],
    ids=["pasted", "from a chat", "csv", "as Excel saves it", "workbook"],
)
def test_a_table_is_the_same_however_it_comes(file, content):
    sheet = read_sheet(content, Reading(file=file))
    assert (sheet.headings, sheet.rows) == (HEADINGS, ROWS)


def test_a_typed_line_is_one_value(tmp_path):
    sheet = read_sheet(b' Brno, centre \n\n"NO"\n01234', Reading())
    assert kept_as_input(sheet, "towns", Folder(tmp_path)) == ["Brno, centre", '"NO"', "01234"]
    assert list(tmp_path.iterdir()) == []


def test_a_guessed_heading_is_named_and_can_be_overruled():
    assert "“Praha” is taken as a heading" in read_sheet(b"Praha\nBrno", Reading(file="a.csv")).notes[0]
    assert read_sheet(b"Praha\nBrno", Reading(file="a.csv", has_headings=False)).rows == [["Praha"], ["Brno"]]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Report\n\na,b\n1,2", "what stands above is left out"),
        ("a,b\n1,2\n1,2", "repeat an earlier one"),
        ("a,b\n1,\n2,3", "“b” is empty in 1 of 2 rows"),
        ("a,b\nx,2\nTotal,2", "if it is a sum"),
        ("a,b\nname,kg\nx,2\ny,3", "may be units or more headings"),
        ("a,b\nred\xa0lamp,2", "no-break or invisible space"),
    ],
)
def test_what_may_not_be_meant_is_noted(text, note):
    [found] = read_sheet(text.encode(), Reading(file="a.csv")).notes
    assert note in found


@pytest.mark.parametrize(
    ("file", "content", "advice"),
    [
        ("towns.csv", "town\nPlzeň".encode("cp1250"), "line 2: this is not UTF-8"),
        ("towns.xls", b"old", "save it as .csv"),
        ("towns.xlsx", b"no workbook", "save it again as .xlsx"),
        ("towns.csv", b"town,zip\n", "no values below its headings"),
        ("towns.csv", b"", "is empty"),
        ("towns.csv", b"Our towns\n\ntown\nBrno", "Fill in “A column's heading”, or remove the title"),
    ],
)
def test_a_refusal_names_the_users_file_and_the_repair(file, content, advice):
    with pytest.raises(UsageError, match=f"^{file}.*{advice}"):
        read_sheet(content, Reading(file=file))


@pytest.mark.parametrize(
    "text",
    [
        'a\tb\n"two\nlines"\t=1+1\n;,;\t"say ""hi"""',
        "a\ta\t\t${b}\n1\t2\t3\t4",
        "# of items\tprice: \n1\t\n\t2",
        "\n".join(f"# {number}, a;b" for number in range(MOST_IN_A_MODEL + 1)),
    ],
    ids=["signs", "headings alike", "gaps", "a long list"],
)
def test_a_run_reads_the_rows_that_were_previewed(tmp_path, text):
    sheet = read_sheet(text.encode(), Reading())
    source = kept_as_input(sheet, "../our towns", Folder(tmp_path))
    [file] = (tmp_path / "inputs").iterdir()
    assert file == tmp_path / source["file"]
    read = read_input_file(file, column=source.get("column"), needed=sheet.headings)
    assert [list(row.values()) if sheet.headings else [row] for row in read] == sheet.rows


def test_a_stored_sheet_is_never_replaced(tmp_path):
    sheet = read_sheet(b"a\tb\n1\t2", Reading())
    first = kept_as_input(sheet, "towns", Folder(tmp_path))
    assert kept_as_input(sheet, "towns", Folder(tmp_path)) == first
    (tmp_path / first["file"]).write_text("edited")
    assert kept_as_input(sheet, "towns", Folder(tmp_path)) != first
    assert (tmp_path / first["file"]).read_text() == "edited"


@pytest.mark.parametrize(
    ("value", "headings", "problem"),
    [
        ("${input.item_code}", ["Item Code", "zip"], None),
        ("${input.town}", ["city", "zip"], "A step uses the column “town”, which these inputs do not have."),
        ("${input.town}", ["town"], "A step uses the column “town”, but these inputs are single values."),
        ("${input}", ["town"], None),
    ],
)
def test_a_sheet_is_checked_against_the_steps_before_it_is_stored(studio, value, headings, problem):
    text = f"input: {{file: later.csv}}\nsteps:\n  - goto: https://a.example/{value}\n  - extract: {{title: h1}}"
    answer = studio.admin.post("/api/drafts/inputs", json={"text": text, "headings": headings})
    assert answer.json()["problem"] == problem


def test_too_large_a_sheet_is_refused_with_the_limit(studio):
    answer = studio.admin.post("/api/sheets/preview?file=a.csv", content=b"a" * (LARGEST_UPLOAD + 1))
    assert (answer.status_code, "10 MB" in answer.text) == (413, True)
