"""Suggest: the steps that read a page's main list."""

from collections.abc import Iterable
from typing import Any

from selectolax.lexbor import LexborNode

from pagemodel.errors import UsageError
from pagemodel.page.document import Document, Element
from pagemodel.page.tables import read_table
from pagemodel.selectors.spelling import is_literal
from pagemodel.selectors.tree import closest
from pagemodel.suggest._field_names import snake_case, unused
from pagemodel.suggest._field_types import typed
from pagemodel.suggest._items import unwrapped
from pagemodel.suggest._main_list import ranked_lists
from pagemodel.suggest._pagination import pagination_of
from pagemodel.suggest._records import item_fields, link_field
from pagemodel.suggest.clicks import Selection, exactly, written
from pagemodel.suggest.fields import Spec

Step = dict[str, Any]


def suggest_steps(document: Document) -> list[Step]:
    """What follows the `goto`: the pager, the list and its fields."""
    items = main_list(document)
    steps: list[Step] = []
    if pagination := pagination_of(document, items.elements):
        steps.append({"paginate": pagination})
    return steps + list_steps(document, items)


def list_steps(document: Document, items: Selection) -> list[Step]:
    if steps := _table_steps(document, items):
        return steps
    return [{"each": written(items.selector)}, {"extract": item_fields(items.elements)}]


def suggested_key(steps: list[Step]) -> list[str]:
    """The fields that tell the records apart. Suggest names one `url` only if every item has a link of its own."""
    for step in steps:
        spec = step.get("extract", {}).get("url")
        if isinstance(spec, dict) and spec.get("attr") == "href" and not spec.get("optional"):
            return ["url"]
    return []


def main_list(document: Document) -> Selection:
    if document.kind != "html" or not (ranked := ranked_lists(document)):
        raise UsageError("This page shows no list. Open a page that lists things, such as search results.")
    best = ranked[0]
    nodes = unwrapped(best.document.root, best.items, set())
    return exactly(document, [Element(best.document, node) for node in nodes])


def _table_steps(document: Document, rows: Selection) -> list[Step]:
    """A `table` step, if the items are just the rows of a table with headings."""
    first = rows.elements[0]
    node = closest(first.node, "table")
    if first.tag != "tr" or node is None or not _has_headings(node):
        return []
    table = Element(first.document, node)
    grid = read_table(table)
    if grid.rows.keys() != {row.node.mem_id for row in rows.elements if row.visible}:
        return []
    columns = _columns(grid.headings, [row.texts for row in grid.rows.values()], table.document.language)
    steps: list[Step] = [{"table": {"css": exactly(document, [table]).selector.text, "columns": columns}}]
    if link := link_field([Element(table.document, row.node) for row in grid.rows.values()]):
        steps.append({"extract": link})
    return steps


def _has_headings(table: LexborNode) -> bool:
    return table.css_first("th, thead") is not None


def _columns(headings: Iterable[str], rows: list[list[str]], locale: str | None) -> dict[str, Spec]:
    columns: dict[str, Spec] = {}
    for n, heading in enumerate(headings):
        values = [row[n] for row in rows]
        if not any(values) or not is_literal(heading):
            continue
        name = unused(snake_case(heading) or f"column_{n + 1}", [*columns, "url"])
        if keys := typed(name, values, locale):
            columns[name] = {"heading": heading} | keys
        else:
            columns[name] = heading
    return columns
