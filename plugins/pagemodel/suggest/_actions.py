"""Knows the parts of an item that are there to be clicked, and say nothing about it."""

import re
from collections.abc import Sequence

from pagemodel.content.pagers import captions_of
from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import words
from pagemodel.page.text import cell_text

_CHANGES = re.compile(
    r"(?i)\W*(edit|delete|remove|duplicate|clone|buy|add to|bearbeiten|löschen|modifier|supprimer|editar|eliminar)"
    r"( (this |the )?(record|row|item|entry|now|cart|basket|bag))?\W*"
)
_CHANGING_WORDS = {"edit", "delete", "remove", "destroy"}
_ACTIONS = re.compile(r"(?i)\W*(actions?|operations?|options|tools|manage|select( all)?|aktionen|acciones|akce)\W*")
_LEADS_ON = re.compile(r"(?i)\W*(view|show|open|details?|more)\W*")
_TICKS = "input[type=checkbox], input[type=radio], [role=checkbox], [role=radio]"
_BUTTONS = "button, [role=button], input[type=submit], input[type=button]"
_MOST_CAPTIONS = 3  # of a column of buttons, such as Enable and Disable


def changes_its_item(control: Element) -> bool:
    """Whether it is a link or a button such as Edit or Delete."""
    node = control.node
    if node.tag not in ("a", "button") and node.attrs.get("role") != "button":
        return False
    if any(map(_CHANGES.fullmatch, captions_of(node))):
        return True
    return not control.text and bool(_CHANGING_WORDS & words(node))


def holds_an_action(cell: Element) -> bool:
    return any(changes_its_item(Element(cell.document, node)) for node in cell.node.css(f"a, {_BUTTONS}"))


def is_column_of_controls(heading: str, cells: Sequence[Element]) -> bool:
    """Whether the cells hold only what selects their row, or acts on it."""
    is_unnamed = not heading or bool(_ACTIONS.fullmatch(heading))
    if all(cell.node.css_first(_TICKS) for cell in cells) and (is_unnamed or "select" in heading.lower()):
        return True
    holders = [cell for cell in cells if cell.node.css_first(f"a, {_BUTTONS}")]
    if not holders or any(map(_text_beside_controls, cells)):
        return False
    captions = {cell_text(cell) for cell in holders}
    if len(captions) > _MOST_CAPTIONS or len(captions) == len(cells) > 1:
        return False
    return is_unnamed or all(map(_holds_only_actions, holders))


def _text_beside_controls(cell: Element) -> str:
    text = cell.text
    for control in cell.node.css(f"a, {_BUTTONS}, [role=menu]"):
        text = text.replace(text_of(control), "", 1)
    return re.sub(r"\W", "", text)


def _holds_only_actions(cell: Element) -> bool:
    links = (Element(cell.document, node) for node in cell.node.css("a"))
    return all(changes_its_item(link) or _LEADS_ON.fullmatch(link.text) for link in links)
