"""Each app, a model for it, and the records that the model must give."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from apps.catalogue import only, products, with_sales
from apps.widgets import htmx, infinite_scroll, widget

MODELS = Path(__file__).resolve().with_name("models")
PASSWORD = "correct-horse-battery"


@dataclass(frozen=True)
class Case:
    """`app` takes a scratch folder and `rows`, and is a context manager that gives its URL."""

    app: Callable
    rows: list
    model_name: str
    expected: list
    may_be_red: bool = False

    @property
    def model(self):
        return MODELS / f"{self.model_name}.yaml"

    def started(self, folder):
        return self.app(folder, self.rows)


ROWS = products(300)
WIDE = with_sales(ROWS)
NAMES = only(ROWS, "name", "city")
ALL_CELLS = [{"cells": [str(value) for value in row.values()]} for row in WIDE]
# For apps that show ten or so to a page, and end on a page that is not full.
FEW = products(137)

ag_grid = partial(widget, "ag-grid.js")

CASES = {
    "ag-grid": Case(ag_grid, WIDE, "ag-grid", ROWS),
    "ag-grid-far-column": Case(ag_grid, WIDE, "ag-grid-far-column", only(WIDE, "id", "name", "week16")),
    "ag-grid-all-cells": Case(ag_grid, WIDE, "ag-grid-all-cells", ALL_CELLS),
    "ag-grid-paged": Case(partial(widget, "ag-grid-paged.js"), WIDE, "ag-grid-paged", ROWS),
    "mui-datagrid": Case(partial(widget, "mui-datagrid.jsx"), ROWS, "mui-datagrid", ROWS),
    "tabulator": Case(partial(widget, "tabulator.js"), ROWS, "tabulator", ROWS),
    "react-window": Case(partial(widget, "react-window.jsx"), ROWS, "virtual-list", NAMES),
    "react-virtuoso": Case(partial(widget, "react-virtuoso.jsx"), ROWS, "virtual-list", NAMES),
    "tanstack-virtual": Case(partial(widget, "tanstack-virtual.jsx"), ROWS, "virtual-list", NAMES),
    "datatables": Case(partial(widget, "datatables.js"), FEW, "datatables", FEW),
    "datatables-server": Case(partial(widget, "datatables-server.js"), FEW, "datatables", FEW),
    "gridjs": Case(partial(widget, "gridjs.js"), FEW, "gridjs", FEW),
    "infinite-scroll": Case(infinite_scroll, ROWS, "infinite-scroll", NAMES),
    "htmx": Case(htmx, FEW, "htmx", FEW),
}
