"""Each app, a model for it, and the records that the model must give."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from apps.catalogue import only, products, with_sales, with_tags
from apps.servers import datasette, django, flask_admin, hugo, pelican, sqladmin, sqlite_web, wordpress
from apps.widgets import htmx, infinite_scroll, uploader, widget

MODELS = Path(__file__).resolve().with_name("models")


@dataclass(frozen=True)
class Case:
    """`app` takes a scratch folder and `rows`, and is a context manager that gives its URL."""

    app: Callable
    rows: list
    model_name: str
    expected: list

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
MANY = products(320)
# For apps that show ten to a page, and for those that show more. Both end on a page that is not full.
SHORT = products(83)
LONG = products(134)
TAGGED = with_tags(LONG)
CARDS = only(TAGGED, "name", "city", "price", "tags", "badge")
# In each of two fields.
DAYS = [{"picked": day} for day in ("2026-06-15", "2026-05-31", "2023-01-01", "2024-02-05", "2027-12-03")] * 2
UPLOADS = [{"name": "cities.csv", "lines": 2}, {"name": "names.txt", "lines": len(ROWS)}]

ag_grid = partial(widget, "ag-grid.js")
expiring_django = partial(django, expiry_page=3)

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
    "datatables-response": Case(partial(widget, "datatables-server.js"), FEW, "datatables-response", FEW),
    "infinite-scroll-response": Case(partial(widget, "infinite-scroll-json.js"), FEW, "infinite-scroll-response", FEW),
    "flatpickr": Case(partial(widget, "flatpickr.js"), [], "date-picker", DAYS),
    "jquery-ui": Case(partial(widget, "jquery-ui.js"), [], "date-picker", DAYS),
    "pikaday": Case(partial(widget, "pikaday.js"), [], "date-picker", DAYS),
    "bootstrap-datepicker": Case(partial(widget, "bootstrap-datepicker.js"), [], "date-picker", DAYS),
    "air-datepicker": Case(partial(widget, "air-datepicker.js"), [], "date-picker", DAYS),
    "react-datepicker": Case(partial(widget, "react-datepicker.jsx"), [], "date-picker", DAYS),
    "dropzone": Case(partial(uploader, "dropzone.js"), ROWS, "upload", UPLOADS),
    "filepond": Case(partial(uploader, "filepond.js"), ROWS, "upload", UPLOADS),
    "django-admin": Case(django, MANY, "django-admin", MANY),
    "django-admin-numbered": Case(django, MANY, "django-admin-numbered", MANY),
    "django-expiry": Case(expiring_django, MANY, "django-admin", MANY),
    "django-expiry-numbered": Case(expiring_django, MANY, "django-admin-numbered", MANY),
    "django-expiry-logged-out": Case(expiring_django, MANY, "django-admin-logged-out", MANY),
    "django-rest": Case(django, MANY, "django-rest", MANY),
    "django-rest-pages": Case(django, MANY, "django-rest-pages", MANY),
    "django-rest-offsets": Case(django, MANY, "django-rest-offsets", MANY),
    "django-rest-cursor": Case(django, MANY, "django-rest-cursor", MANY),
    "django-rest-basic": Case(django, MANY, "django-rest-basic", MANY),
    "django-oauth-expiry": Case(expiring_django, MANY, "django-oauth", MANY),
    "django-oauth-basic-expiry": Case(expiring_django, MANY, "django-oauth-basic", MANY),
    "graphene-relay": Case(django, MANY, "graphene-relay", only(MANY, "name", "city", "price")),
    "flask-admin": Case(flask_admin, FEW, "flask-admin", only(FEW, "name", "city", "price")),
    "datasette": Case(datasette, MANY, "datasette", MANY),
    "datasette-json": Case(datasette, MANY, "datasette-json", MANY),
    "datasette-cursor": Case(datasette, MANY, "datasette-cursor", MANY),
    "datasette-link": Case(datasette, MANY, "datasette-link", MANY),
    "datasette-last-id": Case(datasette, MANY, "datasette-last-id", MANY),
    "wordpress": Case(wordpress, FEW, "wordpress", only(FEW, "name", "city")),
    "wordpress-rest": Case(wordpress, FEW, "wordpress-rest", only(FEW, "name")),
    "wordpress-link": Case(wordpress, FEW, "wordpress-link", only(FEW, "name")),
    "wordpress-pages": Case(wordpress, FEW, "wordpress-pages", only(FEW, "name")),
    "hugo": Case(hugo, FEW, "hugo", only(FEW, "name", "city")),
    "ant-design": Case(partial(widget, "ant-design.jsx"), SHORT, "ant-design", SHORT),
    "element-plus": Case(partial(widget, "element-plus.js"), SHORT, "element-plus", SHORT),
    "vuetify": Case(partial(widget, "vuetify.js"), SHORT, "vuetify", SHORT),
    "bootstrap-table": Case(partial(widget, "bootstrap-table.js"), SHORT, "bootstrap-table", SHORT),
    "listjs": Case(partial(widget, "listjs.js"), SHORT, "listjs", only(SHORT, "name", "city")),
    "slickgrid": Case(partial(widget, "slickgrid.js"), LONG, "slickgrid", LONG),
    "react-infinite-scroll": Case(partial(widget, "react-infinite-scroll.jsx"), TAGGED, "react-infinite-scroll", CARDS),
    "sqladmin": Case(sqladmin, SHORT, "sqladmin", SHORT),
    "sqlite-web": Case(sqlite_web, LONG, "sqlite-web", LONG),
    "pelican": Case(pelican, SHORT, "pelican", only(SHORT, "name", "city", "price")),
}
