"""Ten apps that Suggest was not tuned on. They stand apart so that its rate on them can be given apart."""

from functools import partial

from apps.cases import CASES, Case
from apps.catalogue import only, products, with_tags
from apps.servers import pelican, sqladmin, sqlite_web
from apps.widgets import widget

# For apps that show ten to a page, and for those that show more. Both end on a page that is not full.
SHORT = products(83)
LONG = products(134)
TAGGED = with_tags(LONG)
CARDS = only(TAGGED, "name", "city", "price", "tags", "badge")

HELD_OUT = {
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
ALL_CASES = CASES | HELD_OUT
