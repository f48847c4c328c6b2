"""Suggest: the steps that read a page's main list."""

import re
from typing import Any
from urllib.parse import urlsplit

from pagemodel.content.pagers import CONTROLS, loads_more, onwardness
from pagemodel.errors import UsageError
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element
from pagemodel.page.http.page import link_target
from pagemodel.page.nodes import ancestors
from pagemodel.page.tables import read_table
from pagemodel.selectors.candidates import elements
from pagemodel.suggest.clicks import Selection, alone, exactly, written
from pagemodel.suggest.field_names import snake_case, unused
from pagemodel.suggest.field_types import typed
from pagemodel.suggest.fields import Spec
from pagemodel.suggest.items import leads_somewhere, unwrapped
from pagemodel.suggest.main_list import ranked_lists
from pagemodel.suggest.pagers import after_current
from pagemodel.suggest.records import item_fields, link_field

Step = dict[str, Any]


def suggest_steps(document: Document) -> list[Step]:
    """What follows the `goto`: the pager, the list and its fields."""
    items = main_list(document)
    return [*_pager(document, items.elements), *list_steps(document, items)]


def list_steps(document: Document, items: Selection) -> list[Step]:
    return _table_steps(document, items) or [
        {"each": written(items.selector)},
        {"extract": item_fields(items.elements)},
    ]


def suggested_key(steps: list[Step]) -> list[str]:
    """Suggest names a field `url` only if every item has a link of its own."""
    specs = (step.get("extract", {}).get("url") for step in steps)
    return (
        ["url"] if any(isinstance(s, dict) and s.get("attr") == "href" and not s.get("optional") for s in specs) else []
    )


def main_list(document: Document) -> Selection:
    best = next(iter(ranked_lists(document)), None) if document.kind == "html" else None
    if best is None:
        raise UsageError("This page shows no list. Open a page that lists things, such as search results.")
    nodes = unwrapped(best.document.root, best.items, set())
    return exactly(document, [Element(best.document, node) for node in nodes])


def _table_steps(document: Document, rows: Selection) -> list[Step]:
    first = rows.elements[0]
    node = next((above for above in ancestors(first.node) if above.tag == "table"), None)
    if first.tag != "tr" or node is None:
        return []
    grid = read_table(table := Element(first.document, node))
    headed = node.css_first("th") is not None or node.css_first("thead") is not None
    if not headed or grid.rows.keys() != {row.node.mem_id for row in rows.elements if row.visible}:
        return []
    columns: dict[str, Spec] = {}
    texts = [row.texts for row in grid.rows.values()]
    for n, heading in enumerate(grid.headings):
        if any(values := [row[n] for row in texts]) and "${" not in heading:
            name = unused(snake_case(heading) or f"column_{n + 1}", [*columns, "url"])
            how = typed(name, values, first.document.language)
            columns[name] = {"heading": heading} | how if how else heading
    steps: list[Step] = [{"table": {"css": exactly(document, [table]).selector.text, "columns": columns}}]
    link = link_field([Element(first.document, row.node) for row in grid.rows.values()])
    return [*steps, {"extract": link}] if link else steps


def _pager(document: Document, items: list[Element]) -> list[Step]:
    home = items[0].document
    own = {item.node.mem_id for item in items}
    line = {node.mem_id: n for n, node in enumerate(ancestors(items[-1].node))}
    offers: list[tuple[float, str, Element]] = []
    for control in elements(home.root, Selector("css", CONTROLS)):
        node = control.node
        if not control.visible or any(above.mem_id in own for above in (node, *ancestors(node))):
            continue
        distance = next((line[above.mem_id] for above in ancestors(node) if above.mem_id in line), 0)
        if loads_more(node) and distance <= 5 and _stays_in_the_list(control):
            offers.append((3.0 - distance / 2, "more", control))
        elif (score := onwardness(node)) >= 2:
            offers.append((score - distance / 4, "next", control))
        elif after_current(node):
            offers.append((1 - distance / 4, "next", control))
    if offers:
        _, way, control = max(offers, key=lambda offer: offer[0])
        return [{"paginate": {way: written(alone(document, control))}}]
    declared = document.tree.css_first('link[rel="next"][href]')
    return [{"paginate": {"next": 'link[rel="next"]'}}] if declared else []


def _stays_in_the_list(control: Element) -> bool:
    """A link that says "See more" mostly leads to another part of the site."""
    target = link_target(control) if leads_somewhere(control.node) else None
    here = urlsplit(control.document.url).path.rstrip("/")
    return not target or re.sub(r"/(page/)?\d+$", "", urlsplit(target).path.rstrip("/")) == here
