"""`pagemodel suggest` on real software: its first draft is exact, or it says that it is unsure."""

from contextlib import contextmanager
from functools import partial

import pytest

from apps.cases import CASES, FEW, WIDE, Case
from apps.catalogue import only
from apps.drafts import Judgement, draft_and_run, fault_in
from apps.list_pages import list_pages
from apps.outcomes import pagemodel
from apps.widgets import routed_app, widget


@contextmanager
def react_router(folder, rows):
    with routed_app(folder, rows) as site:
        yield site.url


NAMES = only(FEW, "name")
FURTHER_CASES = {
    # A draft has a field for each column, where that case's model has one list of all cells.
    "ag-grid-all-cells": Case(partial(widget, "ag-grid.js"), WIDE, "ag-grid", WIDE),
    "ag-grid-paged-all-cells": Case(partial(widget, "ag-grid-paged.js"), WIDE, "ag-grid", WIDE),
    "tabulator-server": Case(partial(widget, "tabulator-server.js"), FEW, "tabulator-paged", FEW),
    "gridjs-server": Case(partial(widget, "gridjs-server.js"), FEW, "gridjs", FEW),
    "infinite-scroll-json": Case(partial(widget, "infinite-scroll-json.js"), FEW, "infinite-scroll-headings", NAMES),
    "react-router": Case(react_router, FEW, "infinite-scroll-headings", NAMES),
}
PAGES, NOT_JUDGED = list_pages(CASES | FURTHER_CASES)


@pytest.mark.parametrize("name", PAGES)
def test_the_first_draft_is_exact_or_unsure(name, tmp_path, drafts):
    page = PAGES[name]
    with page.case.started(tmp_path) as url:
        drafted = drafts[name] = draft_and_run(page, url, tmp_path)
    print(drafted.model, drafted.report, sep="\n")

    assert drafted.judgement is not Judgement.SILENT, drafted.fault


def test_nine_in_ten_first_drafts_are_exact(drafts, capsys):
    with capsys.disabled():
        for reason, names in NOT_JUDGED.items():
            print(f"\nnot judged, as the model {reason}: {', '.join(names)}")
    if drafts.keys() != PAGES.keys():
        pytest.skip("not every app was tried")
    assert sum(drafted.fault is None for drafted in drafts.values()) >= 0.9 * len(PAGES)


def test_a_login_form_is_not_modelled(tmp_path):
    with CASES["django-admin"].started(tmp_path) as url:
        suggested = pagemodel(tmp_path, "suggest", f"{url}admin/shop/product/")
    assert (suggested.returncode, suggested.stdout) == (1, "")
    assert "a login is needed" in suggested.stderr


@pytest.mark.parametrize(
    ("records", "is_right"),
    [
        ([{"a": "1", "b": "Axe", "c": 0}, {"a": "2", "b": "Saw", "c": 0}], True),
        ([{"a": 2, "b": "Saw"}, {"a": 1, "b": "Axe"}], False),
        ([{"a": 1, "b": "Axe"}, {"a": 1, "b": "Axe"}], False),
        ([{"a": 1, "b": "Axe"}], False),
        ([{"a": "01", "b": "Axe"}, {"a": "02", "b": "Saw"}], False),
        ([{"a": "1 Axe"}, {"a": "2 Saw"}], False),
    ],
    ids=["other names", "another order", "a repeat", "a part", "another spelling", "joined values"],
)
def test_the_judge(records, is_right):
    assert (fault_in(records, [{"id": 1, "name": "Axe"}, {"id": 2, "name": "Saw"}]) is None) == is_right
