"""`pagemodel suggest --faster` on real software: the offered model gives every record, with no browser to be had."""

import json
from functools import partial

import pytest

from apps.cases import CASES, FEW, Case
from apps.catalogue import only
from apps.outcomes import pagemodel
from apps.widgets import widget

WITH_JSON = [
    *("datatables-server", "datatables-response", "datatables", "gridjs", "infinite-scroll-response"),
    *("ag-grid", "ag-grid-far-column", "ag-grid-paged", "mui-datagrid", "tabulator"),
    *("react-window", "react-virtuoso", "tanstack-virtual"),
]
OFFERED = {name: CASES[name] for name in WITH_JSON} | {
    "gridjs-server": Case(partial(widget, "gridjs-server.js"), FEW, "gridjs", FEW),
    "tabulator-server": Case(partial(widget, "tabulator-server.js"), FEW, "tabulator-paged", FEW),
    "infinite-scroll-json": Case(
        partial(widget, "infinite-scroll-json.js"), FEW, "infinite-scroll-headings", only(FEW, "name")
    ),
}
REFUSED = {"infinite-scroll": "fetch no JSON", "htmx": "fetch no JSON", "ag-grid-all-cells": "how `cells`"}
NO_DRIVER = "not a driver's address"


def suggest_faster(case, url, folder):
    model = folder / "model.yaml"
    model.write_text(f"site: {{rate: 100/s}}\n{case.model.read_text()}")
    return pagemodel(folder, "suggest", "--faster", model, "--input", url)


@pytest.mark.parametrize("name", OFFERED)
def test_the_offered_model_gives_every_record(name, tmp_path):
    case = OFFERED[name]
    offered = tmp_path / "faster.yaml"
    with case.started(tmp_path) as url:
        suggested = suggest_faster(case, url, tmp_path)
        assert suggested.returncode == 0, suggested.stderr
        offered.write_text(suggested.stdout)
        run = pagemodel(tmp_path, "run", offered, "--input", url, PAGEMODEL_WEBDRIVER_URL=NO_DRIVER)
    print(suggested.stdout)
    assert run.returncode == 0, run.stderr
    assert [json.loads(line) for line in run.stdout.splitlines()] == case.expected


@pytest.mark.parametrize("name", REFUSED)
def test_nothing_is_offered_where_json_does_not_give_the_records(name, tmp_path):
    case = CASES[name]
    with case.started(tmp_path) as url:
        suggested = suggest_faster(case, url, tmp_path)
    assert (suggested.returncode, suggested.stdout) == (1, "")
    assert REFUSED[name] in suggested.stderr
