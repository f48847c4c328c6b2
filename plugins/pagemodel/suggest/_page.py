"""Suggest: the steps that read a page's main list."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any
from urllib.parse import urlsplit

from pagemodel._errors import UsageError
from pagemodel.model._locators import Selector
from pagemodel.page._document import UNREAD, Document, Element, elements_after, text_of
from pagemodel.page._http import link_target
from pagemodel.page._images import image_url
from pagemodel.page._tables import read_table
from pagemodel.repair._looks import ancestors, children
from pagemodel.repair._selectors import elements
from pagemodel.suggest._describing import spread
from pagemodel.suggest._fields import Spec, field_selector, first_match, guess_field
from pagemodel.suggest._items import leads_somewhere, main_links, unwrapped
from pagemodel.suggest._naming import snake_case, unused
from pagemodel.suggest._pagers import CONTROLS, after_current, loads_more, onwardness
from pagemodel.suggest._pointing import Selection, alone, exactly, written
from pagemodel.suggest._ranking import ranked_lists
from pagemodel.suggest._reading import typed

Step = dict[str, Any]
MOST_FIELDS = 12
_PHRASING = {"b", "i", "em", "strong", "mark", "br", "sup", "sub", "code", "wbr", "abbr", "u"}


def suggest_steps(document: Document) -> list[Step]:
    """What follows the `goto`: the pager, the list and its fields."""
    items = main_list(document)
    steps = _table_steps(document, items) or [
        {"each": written(items.selector)},
        {"extract": _fields(items.elements)},
    ]
    return [*_pager(document, items.elements), *steps]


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
    link = _link_field([Element(first.document, row.node) for row in grid.rows.values()])
    return [*steps, {"extract": link}] if link else steps


def _link_field(items: list[Element]) -> dict[str, Spec]:
    links = main_links(spread(items, 24))
    for item in spread(items, 24):
        own = {node.mem_id for node in item.node.traverse()}
        for link in links:
            if link.node.mem_id in own or (link.document is not item.document and item is items[0]):
                selector = field_selector(item, link, spread(items, 24), only_css=True)
                matches = [first_match(other, selector) for other in items]
                found = [match.attribute("href") if isinstance(match, Element) else None for match in matches]
                spec: dict[str, Any] = ({} if selector.text == "." else {"css": selector.text}) | {"attr": "href"}
                if not all(found):
                    return {"url": spec | {"optional": True}}
                return {"url" if len(set(found)) == len(found) else "link": spec}
    return {}


def _fields(items: list[Element]) -> dict[str, Spec]:
    fields: dict[str, Spec] = {}
    sample, own = spread(items, 24), {item.node.mem_id for item in items}
    columns: list[list[str | None]] = []
    read: set[int] = set()
    for item in spread(sample, 6):
        for part in islice(_values(item, own), 2 * MOST_FIELDS):
            if part.node.mem_id in read or len(fields) >= MOST_FIELDS:
                continue
            selector = field_selector(item, part, sample)
            matches = [first_match(other, selector) for other in sample]
            read.update(match.node.mem_id for match in matches if isinstance(match, Element))
            column = [(match.text or image_url(match)) if isinstance(match, Element) else None for match in matches]
            if _is_news(column, columns, part):
                columns.append(column)
                name, spec = guess_field(item, part, items, [*fields, "url", "link"])
                fields[name] = spec
    return (fields or {"text": "."}) | _link_field(items)


def _is_news(column: list[str | None], columns: list[list[str | None]], part: Element) -> bool:
    """Not a caption that every item has, a rarity, or what another field already gives."""
    filled = [value for value in column if value]
    if len(filled) < len(column) / 8 or not filled or (len(set(filled)) == 1 and len(filled) == len(column)):
        return False
    if part.tag == "img" and len(set(filled)) == 1:
        return False
    return not any(all(not new or new == old for new, old in zip(column, known, strict=True)) for known in columns)


def _values(item: Element, items: set[int]) -> Iterator[Element]:
    """The parts that each hold one value, in the item and in the siblings that continue it."""
    following = list(islice(takewhile(lambda node: node.mem_id not in items, elements_after(item.node)), 3))
    continued = item.tag in ("dt", "tr", "h2", "h3", "h4") and len(following) < 3
    stack = [Element(item.document, node) for node in reversed([item.node, *(following if continued else [])])]
    while stack:
        part = stack.pop()
        node = part.node
        if node.tag in (*UNREAD, "button", "svg", "select", "dt", "label") and node.mem_id != item.node.mem_id:
            continue
        inner = [Element(part.document, child) for child in children(node)]
        if shadow := part.document.inner.get(node.mem_id):
            inner += [Element(shadow, child) for child in children(shadow.root.node)]
        said = " ".join(text_of(child) for child in node.iter(include_text=True) if child.is_text_node)
        worded = any(char.isalnum() for char in said) and not said.strip().endswith(":")
        if part.visible and (node.tag == "img" or worded):
            yield part
        if not worded or len(said) < 40:
            stack += reversed([child for child in inner if not (worded and child.tag in _PHRASING)])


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
