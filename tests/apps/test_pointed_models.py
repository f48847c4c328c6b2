"""Builds a model of each app by clicks and offers alone, and runs it."""

import json
import re

import pytest

from analysts import analyst_at_work
from apps.cases import CASES
from apps.catalogue import PASSWORD
from apps.drafts import fault_in
from apps.outcomes import pagemodel
from pagemodel.page import WebDriver
from pagemodel.stack.driver import local_capabilities, local_driver

FRAGILE = re.compile(r"odd|even|selected|focus|css-\w|:nth-|ag-\d|:r\w+:")
# What leads on, as a person finds it, and the offer that must come first for it.
NEXT = {
    "ag-grid": None,
    "ag-grid-paged": ("[aria-label='Next Page'] span", "next"),
    "mui-datagrid": ("[aria-label='Go to next page'] svg", "next"),
    "tabulator": None,
    "datatables": (".dt-paging-button.next", "next"),
    "gridjs": ("button[title=Next]", "next"),
    "htmx": ("button.btn", "more"),
    "django-admin": (".paginator .this-page + a", "next"),
    "flask-admin": (".pagination a:text-is('>')", "next"),
    "datasette": ("a:text-is('Next page')", "next"),
}
BY_CELL = ("ag-grid", "mui-datagrid", "tabulator", "datatables", "django-admin")
PATHS = {"django-admin": "admin/shop/product/", "flask-admin": "admin/product/", "datasette": "shop/products"}


@pytest.fixture(scope="module")
def webdriver():
    with local_driver() as url:
        yield WebDriver(url, local_capabilities())


def take_whole_table(analyst, rows):
    analyst.click_text(rows[1]["name"]).take_first("table")


def take_cell_by_cell(analyst, rows):
    analyst.click_text(rows[1]["name"]).take("each")
    for column in ("id", "city", "price"):
        analyst.click_element(cell_with(analyst, rows[2], column)).take_first("extract")


def cell_with(analyst, row, column):
    holder = f':is(tr, [role=row]):has(:text-is("{row["name"]}"))'
    return analyst.find(f'{holder} :text-is("{row[column]}")')[0]


WAYS = [(name, take_whole_table) for name in NEXT] + [(name, take_cell_by_cell) for name in BY_CELL]


@pytest.mark.parametrize(("name", "take"), WAYS)
def test_a_model_made_by_pointing_gives_every_record(name, take, webdriver, tmp_path):
    case = CASES[name]
    with case.started(tmp_path) as url:
        with analyst_at_work(webdriver, PASSWORD) as analyst:
            analyst.open({"goto": url + PATHS.get(name, "")})
            if "login" in [offer.action for offer in analyst.offers]:
                analyst.take("login", user="ann", value="${secret.PASSWORD}")
                analyst.data["steps"] = [{"goto": url + PATHS[name]}]
                analyst.show()
            take(analyst, case.expected)
            if NEXT[name]:
                control, action = NEXT[name]
                analyst.click(control).take_first(action)
            cautions = analyst.cautions
        print(analyst.text)
        (tmp_path / "model.yaml").write_text(analyst.text)
        run = pagemodel(tmp_path, "run", tmp_path / "model.yaml")
    assert run.returncode == 0, run.stderr
    assert fault_in([json.loads(line) for line in run.stdout.splitlines()], case.expected) is None
    assert not FRAGILE.search(json.dumps(analyst.steps))
    assert not cautions


def test_an_endless_list_is_noticed_and_its_remedy_reads_all(webdriver, tmp_path):
    case = CASES["infinite-scroll"]
    with case.started(tmp_path) as url, analyst_at_work(webdriver) as analyst:
        analyst.open({"goto": url}).click_text(case.expected[1]["name"]).take_first("each")
        verdict = analyst.state["verdict"]
        assert (verdict["standing"], analyst.state["record_count"]) == ("short", 25)
        analyst.data["steps"].insert(1, {"paginate": verdict["remedy"]["paginate"]})
        state = analyst.show(pages=500).state
    assert (state["verdict"]["standing"], state["record_count"]) == ("whole", len(case.expected))
