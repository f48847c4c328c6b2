"""Ten apps that Suggest was not tuned on. They stand apart so that its rate on them can be given apart."""

from functools import partial

from apps.cases import CASES, LONG, SHORT, Case
from apps.catalogue import only, with_tags
from apps.servers import django, hexo, starlette_admin, wordpress
from apps.widgets import widget

BADGED = only(with_tags(SHORT), "id", "name", "city", "price", "badge")
PRICED = ("name", "city", "price")

classic_wordpress = partial(wordpress, theme="twentytwentyone")

HELD_OUT = {
    "hexo": Case(hexo, SHORT, "hexo", only(SHORT, *PRICED)),
    "wordpress-classic": Case(classic_wordpress, SHORT, "wordpress-classic", only(SHORT, "name", "city")),
    "mantine": Case(partial(widget, "mantine.jsx"), BADGED, "mantine", only(BADGED, *PRICED, "badge")),
    "instantsearch": Case(partial(widget, "instantsearch.js"), LONG, "instantsearch", only(LONG, *PRICED)),
    "paginationjs": Case(partial(widget, "paginationjs.js"), SHORT, "paginationjs", only(SHORT, "name", "city")),
    "quasar": Case(partial(widget, "quasar.js"), SHORT, "quasar", SHORT),
    "react-data-table": Case(partial(widget, "react-data-table.jsx"), SHORT, "react-data-table", SHORT),
    "revogrid": Case(partial(widget, "revogrid.js"), LONG, "revogrid", LONG),
    "django-tables2": Case(django, LONG, "django-tables2", LONG),
    "starlette-admin": Case(starlette_admin, SHORT, "starlette-admin", SHORT),
}
ALL_CASES = CASES | HELD_OUT
