import zipfile
from datetime import date, datetime

import pytest
from xlsxwriter import Workbook

from pagemodel.errors import UsageError
from pagemodel.formats.input_files import read_input_file
from pagemodel.formats.readers import _workbook as workbook_module


@pytest.fixture
def path(tmp_path):
    return tmp_path / "in.xlsx"


def fill(workbook, rows, name=None):
    sheet = workbook.add_worksheet(name)
    for number, row in enumerate(rows):
        sheet.write_row(number, 0, row)
    return sheet


def test_cells_are_read_as_they_are_shown(path):
    with Workbook(path, {"default_date_format": "dd.mm.yyyy"}) as workbook:
        values = ["01234", 12.0, 0.1 + 0.2, 4006381333931, 1e-7, True, date(2026, 4, 3), datetime(2026, 4, 3, 14, 30)]
        sheet = fill(workbook, [["value"], *([value] for value in values)])
        sheet.write_number(9, 0, 501, workbook.add_format({"num_format": "00000"}))
        sheet.write_formula(10, 0, "=1+1", None, 2)
    assert read_input_file(path, column="value") == [
        *("01234", "12", "0.3", "4006381333931", "0.0000001", "TRUE"),
        *("2026-04-03", "2026-04-03T14:30:00", "00501", "2"),
    ]


def test_titles_margins_and_merged_cells(path):
    with Workbook(path) as workbook:
        sheet = fill(workbook, [["", "Shops"], [], ["", "city", "sku"], ["", "", "A"], ["", "", "B"]])
        sheet.merge_range(3, 1, 4, 1, "Brno")
    assert read_input_file(path) == [{"city": "Brno", "sku": "A"}, {"city": "Brno", "sku": "B"}]


def test_choice_of_sheet(path):
    with Workbook(path) as workbook:
        fill(workbook, [["Read this first"]], "Notes")
        fill(workbook, [["sku"], ["A"]], "Now")
        fill(workbook, [["sku"], ["B"]], "Old").hide()
    assert read_input_file(path, column="sku") == ["A"]
    assert read_input_file(path, column="sku", sheet="old") == ["B"]
    with pytest.raises(UsageError, match=r"several sheets.*`sheet`"):
        read_input_file(path)
    with pytest.raises(UsageError, match='one of "Notes", "Now", "Old"'):
        read_input_file(path, sheet="New")


def test_an_error_cell_matters_only_in_a_column_that_is_used(path):
    with Workbook(path) as workbook:
        fill(workbook, [["sku", "price"], ["A"]]).write_formula(1, 1, "=NA()", None, "#N/A")
    assert read_input_file(path, column="sku") == ["A"]
    with pytest.raises(UsageError, match="cell B2 shows #N/A"):
        read_input_file(path, column="price")


def test_a_formula_that_was_never_calculated(path):
    with Workbook(path) as workbook:
        fill(workbook, [["sku"], ["A"]]).write_formula(2, 0, "=A2", None, "")
    with pytest.raises(UsageError, match="row 3: a formula has no saved result"):
        read_input_file(path, column="sku")


def test_a_stray_cell_far_away_is_refused_before_loading(path):
    with Workbook(path) as workbook:
        fill(workbook, [["sku"], ["A"]]).write(1_000_000, 16_000, "x")
    with pytest.raises(UsageError, match="delete stray cells"):
        read_input_file(path)


def test_unpacked_size_is_limited(path, monkeypatch):
    monkeypatch.setattr(workbook_module, "LARGEST_UNPACKED", 1000)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 1001)
    with pytest.raises(UsageError, match="unpacks to more than"):
        read_input_file(path)


def test_a_file_that_is_no_workbook(path):
    path.write_text("sku\nA\n")
    with pytest.raises(UsageError, match="cannot be read as a workbook"):
        read_input_file(path)
