"""Serves the pages of the list benchmark on loopback."""

import gzip
import json
import random
import runpy
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from sites import Reply, Site, html

_NO_NETWORK = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
_TYPES = {".html": "text/html; charset=utf-8", ".css": "text/css", ".js": "text/javascript"}


@contextmanager
def served(source: str, folder: Path, page: str) -> Iterator[str]:
    """Gives the page's URL."""
    if source == "ground":
        sys.path.append(str(folder))
        modules = (runpy.run_path(str(file)) for file in sorted(folder.glob("cases/*.py")))
        case = next(module[page] for module in modules if page in module)()
        with import_module("ground").serving(case) as base:
            yield base + case.start
        return
    routes: dict[str, Any] = {"/*": lambda visit: _file(folder / visit.path[1:])}
    if source == "wcxb":
        routes = {f"/{page}": _cut_off(folder / f"{page}.html.gz")}
    elif source == "datatables":
        routes[f"/{page}"] = _data_table(scrolling=page == "scrolling")
    with closing(Site(routes)) as site:
        yield site.url + page


def _file(path: Path) -> Reply | None:
    if not path.is_file():
        return None
    return Reply(path.read_bytes(), type=_TYPES.get(path.suffix, "text/plain"))


def _cut_off(path: Path) -> Reply:
    """The policy forbids every request. What it does not govern, hints and refreshes, is taken out."""
    tree = LexborHTMLParser(gzip.decompress(path.read_bytes()))
    for node in reversed(tree.css("link:not([rel=next]), meta[http-equiv], script, iframe")):
        node.decompose()
    return Reply(tree.html or "", headers=_NO_NETWORK)


def _data_table(*, scrolling: bool) -> Reply:
    chance = random.Random(1)
    rows = [[f"Person {n}", chance.choice(["Oslo", "Lima", "Pune"]), chance.randint(20, 66)] for n in range(57)]
    options: dict[str, Any] = {"data": rows, "columns": [{"title": title} for title in ("Name", "Office", "Age")]}
    if scrolling:
        options["scrollY"] = 300
    libraries = "".join(
        f'<script src="/{path}"></script>' for path in ("jquery/dist/jquery.js", "datatables.net/js/dataTables.js")
    )
    script = f"new DataTable('#staff', {json.dumps(options)})"
    page: Reply = html(f'<table id="staff" class="display"></table>{libraries}', script)
    return page
