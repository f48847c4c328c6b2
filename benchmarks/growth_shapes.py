"""The crawls of the growth check. Each gives the records {"n": 0}, {"n": 1} and so on, in that order."""

from typing import NamedTuple


class Shape(NamedTuple):
    """A crawl that can be run at any size."""

    size: int  # the smaller of the two, in items
    path: str | None  # of its input. Without one, each item's page is an input
    steps: str  # after `goto: ${input}`
    engine: str = "http"
    limit: int | None = None


_READ = "extract: {n: {css: b, type: int}}"
_READ_PAGE = "extract: {n: {css: h1 b, type: int}}"
_ITEMS = f"each: li, {_READ}"
_ENTRIES = "each: {json: '$.items[*]'}, extract: {n: {json: $.n}}"
_ROWS = "columns: {n: {heading: n, type: int}}"
_NUMBERS = "extract: {numbers: {css: b, type: int, all: true}}, values: {of: '${numbers}', as: n}"
_OPENED = "goto: '/item/${n}'"

# A name starts with the command that it checks.
SHAPES = {
    "input": Shape(300, None, _READ_PAGE),
    "each": Shape(3000, "/list/{}", _ITEMS),
    "each-json": Shape(3000, "/api/{0}?count={0}", _ENTRIES),
    "table": Shape(2000, "/table/{}", f"table: {{css: table, {_ROWS}}}"),
    "table-csv": Shape(3000, "/csv/{}", f"table: {{css: ., {_ROWS}}}"),
    "values": Shape(5000, "/list/{}", f"{_NUMBERS}, yield: [n]"),
    "values-opened": Shape(300, "/list/{}", f"{_NUMBERS}, {_OPENED}, {_READ_PAGE}, yield: [n]"),
    "when": Shape(2000, "/list/{}", f"each: li, when: a, {_READ}"),
    "fork": Shape(2000, "/list/{}", f"each: li, fork: [[when: i], []], {_READ}"),
    "follow": Shape(300, "/sitemap/{}", f"follow: loc, {_READ_PAGE}"),
    "crawl": Shape(200, "/tree/{}?n=0", f"crawl: {{depth: 9}}, {_READ_PAGE}"),
    "blocks": Shape(
        300, "/stories/{}", "blocks: {}, extract: {n: {value: '${title}', type: int}}, yield: [n]", "browser"
    ),
    "response": Shape(200, "/more/{}", f"paginate: {{more: button}}, response: /api/, {_ENTRIES}", "browser"),
    "paginate-next": Shape(1000, "/pages/{}", f"paginate: {{next: a.next}}, {_ITEMS}"),
    "paginate-url": Shape(1000, "/pages/{}", "paginate: {url: '?page=${page}'}, " + _ITEMS),
    "paginate-request": Shape(1000, "/api/{}", "paginate: {request: {url: '?page=${page}'}}, " + _ENTRIES),
    "paginate-cursor": Shape(
        1000,
        "/api/{}",
        "paginate: {request: {url: '${input}', query: {page: '${cursor}'}}, cursor: {json: $.next}}, " + _ENTRIES,
    ),
    "paginate-more": Shape(200, "/more/{}", f"paginate: {{more: button}}, {_ITEMS}", "browser"),
    "paginate-scroll": Shape(600, "/scroll/{}", f"paginate: {{scroll: page}}, {_ITEMS}", "browser"),
    "paginate-clicked": Shape(50, "/app/{}", f"paginate: {{next: .next}}, {_ITEMS}", "browser"),
    "paginate-clicked-links": Shape(
        10, "/app/{}", f"paginate: {{next: .next}}, each: li a, click: ., {_READ_PAGE}", "browser"
    ),
    "paginate-clicked-items": Shape(
        10,
        "/app/{}?buttons",
        f"paginate: {{next: .next}}, each: {{css: .open, back: .back}}, click: ., {_READ_PAGE}",
        "browser",
    ),
}
_LIMITED = {"input": 10_000, "follow": 5000, "each": 10_000, "table": 10_000, "values": 10_000}
SHAPES |= {f"limit-{name}": SHAPES[name]._replace(size=size, limit=10) for name, size in _LIMITED.items()}
