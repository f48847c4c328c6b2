"""The form controls that belong to a label, and what they show together."""

from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

from pagemodel.page.controls import caption_of, is_control, is_tick, is_ticked, shown_by
from pagemodel.page.document import UNREAD, Document, Element, Item, Value, clean
from pagemodel.page.nodes import parent_id
from pagemodel.page.text import children_of


def shown_in_controls(parts: Iterable[Element]) -> str | None:
    """What the form controls show that these nodes begin with. None if they begin with words."""
    if controls := _leading_controls(parts):
        return _shown_together(controls)
    return None


def controls_of(label: LexborNode, document: Document) -> list[Item]:
    """The control that a label belongs to or stands before. Several of them make one value."""
    controls = _tied_to(label, document) or _leading_controls(_following(label, document))
    if len(controls) > 1:
        return [Value(_shown_together(controls), from_json=False)]
    return list(controls)


def _tied_to(label: LexborNode, document: Document) -> list[Element]:
    """The control that a `<label>` names or holds, if there is one."""
    tag = _label_tag(label)
    if tag is None:
        return []
    if (name := tag.attrs.get("for")) is None:
        nodes = tag.css("input, select, textarea")
    else:
        nodes = [node for node in document.tree.css(":is(input, select, textarea)[id]") if node.attrs["id"] == name]
    controls = [control for node in nodes if is_control(control := Element(document, node))]
    return controls[:1]


def _label_tag(label: LexborNode) -> LexborNode | None:
    """The `<label>` that the node is, holds or lies in."""
    if label.is_element_node and (inside := label.css_first("label")) is not None:
        return inside
    around: LexborNode | None = label
    while around is not None and around.tag != "label":
        around = around.parent
    return around


def _following(label: LexborNode, document: Document) -> Iterator[Element]:
    node = label.next
    while node is not None:
        yield Element(document, node)
        node = node.next


def _leading_controls(parts: Iterable[Element]) -> list[Element]:
    """The controls before the first words that are no caption of a checkbox or a radio button."""
    controls: list[Element] = []
    for part in _controls_and_texts(parts):
        if part.node.is_element_node:
            if controls and not _go_together(controls[0], part):
                break
            controls.append(part)
        elif any(map(str.isalnum, part.node.text_content or "")) and not (controls and is_tick(controls[0])):
            break
    return controls


def _controls_and_texts(parts: Iterable[Element]) -> Iterator[Element]:
    for part in parts:
        stack = [part]
        while stack:
            current = stack.pop()
            if current.node.is_text_node or (current.node.is_element_node and is_control(current)):
                yield current
            elif current.node.is_element_node and current.node.tag not in UNREAD:
                stack += reversed(children_of(current))


def _go_together(first: Element, other: Element) -> bool:
    """Whether two controls make one value, as the choices of one question do, or the parts of a date."""
    if is_tick(first):
        return is_tick(other) and first.attribute("name") == other.attribute("name")
    return not is_tick(other) and parent_id(first.node) == parent_id(other.node)


def _shown_together(controls: list[Element]) -> str:
    if len(controls) > 1 and is_tick(controls[0]):
        return ", ".join(caption_of(tick) for tick in controls if is_ticked(tick))
    return clean(" ".join(map(shown_by, controls)))
