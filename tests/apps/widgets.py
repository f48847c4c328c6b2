"""JavaScript grids and lists: a script of pages/, bundled with its library, and the plain server behind it."""

import math
import os
import subprocess
from contextlib import closing, contextmanager
from email import message_from_string
from pathlib import Path

from apps.installed import NODE_MODULES
from sites import Reply, Site, as_json

PAGES = Path(__file__).resolve().with_name("pages")
BATCH = 25
COLUMNS = ["id", "name", "city", "price"]


@contextmanager
def widget(script, folder, rows):
    routes = _bundle(script, folder) | {
        "/": _page('<div id="app"></div>'),
        "/products.json": as_json(rows),
        "/datatables.json": lambda visit: _datatables_answer(rows, visit.query),
        "/tabulator.json": lambda visit: _tabulator_answer(rows, visit.query),
        "/search.json": lambda visit: _instantsearch_answer(rows, visit.query),
        "/batches/*": lambda visit: (batch := _batch(rows, visit.number)) and as_json({"products": batch}),
    }
    with closing(Site(routes)) as site:
        yield site.url


@contextmanager
def uploader(script, folder, rows):
    """A page with an export to download. Its server answers each upload with the file's name and length."""

    def receipt(visit):
        form = message_from_string(f"Content-Type: {visit.headers['Content-Type']}\n\n{visit.body}")
        [file] = (part for part in form.walk() if part.get_filename())
        return Reply(f"<li><b>{file.get_filename()}</b> <i>{len(file.get_payload().splitlines())}</i></li>")

    routes = _bundle(script, folder) | {
        "/": _page('<a class="export" href="/names.txt">Export</a><div id="app"></div>'),
        "/names.txt": Reply("\n".join(row["name"] for row in rows), type="text/plain"),
        "/upload": receipt,
    }
    with closing(Site(routes)) as site:
        yield site.url


@contextmanager
def infinite_scroll(folder, rows):
    """Whole pages with Next links, which the library appends to the first."""

    def page(number):
        batch = _batch(rows, number)
        if not batch:
            return None
        posts = "".join(f'<article class="post"><h2>{row["name"]}</h2><p>{row["city"]}</p></article>' for row in batch)
        link = f'<a class="pagination__next" href="/page/{number + 1}">Next</a>' if _batch(rows, number + 1) else ""
        return _page(f'<div class="container">{posts}</div><nav class="pagination">{link}</nav>')

    routes = _bundle("infinite-scroll.js", folder) | {"/": page(1), "/page/*": lambda visit: page(visit.number)}
    with closing(Site(routes)) as site:
        yield site.url


@contextmanager
def htmx(folder, rows):
    """The "click to load" example: the table's last row holds a button, and is replaced by the next rows."""

    def fragment(number):
        lines = ["".join(f"<td>{row[column]}</td>" for column in COLUMNS) for row in _batch(rows, number)]
        markup = "".join(f"<tr>{line}</tr>" for line in lines)
        if _batch(rows, number + 1):
            swap = f'hx-get="/rows/{number + 1}" hx-target="#replaceMe" hx-swap="outerHTML"'
            markup += f'<tr id="replaceMe"><td colspan="4"><button class="btn" {swap}>Load more</button></td></tr>'
        return markup

    headings = "".join(f"<th>{column.title()}</th>" for column in COLUMNS)
    routes = _bundle("htmx.js", folder) | {
        "/": _page(f"<table><thead><tr>{headings}</tr></thead><tbody>{fragment(1)}</tbody></table>"),
        "/rows/*": lambda visit: Reply(fragment(visit.number)),
    }
    with closing(Site(routes)) as site:
        yield site.url


@contextmanager
def routed_app(folder, rows):
    """An app with a page per product. It gives its site, whose requests can be counted."""
    page = _page('<div id="app"></div>')

    def batch(visit):
        return as_json({"products": _batch(rows, visit.number), "more": bool(_batch(rows, visit.number + 1))})

    routes = _bundle("react-router.jsx", folder) | {
        "/": page,
        "/products/*": page,
        "/batches/*": batch,
        "/data/*": lambda visit: as_json(rows[visit.number - 1]),
    }
    with closing(Site(routes)) as site:
        yield site


def _bundle(script, folder):
    """The routes of the script and of the styles that it imports."""
    code = folder / "app.js"
    styles = folder / "app.css"
    styles.touch()
    options = ["--bundle", "--minify", "--format=esm", "--jsx=automatic", "--log-level=error", f"--outfile={code}"]
    environment = os.environ | {"NODE_PATH": str(NODE_MODULES)}
    subprocess.run([NODE_MODULES / ".bin/esbuild", PAGES / script, *options], env=environment, check=True)
    return {
        "/app.js": Reply(code.read_bytes(), type="text/javascript; charset=utf-8"),
        "/app.css": Reply(styles.read_bytes(), type="text/css; charset=utf-8"),
    }


def _page(content):
    head = '<title>Products</title><link rel="stylesheet" href="/app.css"><script type="module" src="/app.js"></script>'
    return Reply(f'<!doctype html><html lang="en"><head>{head}</head><body><h1>Products</h1>{content}</body></html>')


def _batch(rows, number):
    return rows[(number - 1) * BATCH : number * BATCH]


def _instantsearch_answer(rows, query):
    size = int(query["hitsPerPage"])
    page = int(query["page"])
    hits = [row | {"objectID": str(row["id"])} for row in rows[page * size : (page + 1) * size]]
    counts = {"nbHits": len(rows), "nbPages": math.ceil(len(rows) / size), "hitsPerPage": size}
    return as_json({"results": [{"hits": hits, "page": page, "query": "", "processingTimeMS": 1, **counts}]})


def _tabulator_answer(rows, query):
    size = int(query["size"])
    end = int(query["page"]) * size
    return as_json({"last_page": math.ceil(len(rows) / size), "data": rows[end - size : end]})


def _datatables_answer(rows, query):
    start = int(query["start"])
    shown = rows[start : start + int(query["length"])]
    return as_json({"draw": int(query["draw"]), "recordsTotal": len(rows), "recordsFiltered": len(rows), "data": shown})
