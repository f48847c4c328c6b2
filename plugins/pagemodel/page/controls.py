"""What a form control holds, and what it shows."""

from selectolax.lexbor import LexborNode

from pagemodel.page.document import BLOCKS, Element, clean, text_of

_TICKS = ("checkbox", "radio")
_NO_FIELDS = (*_TICKS, "hidden", "submit", "reset", "button", "image", "file")
_FILE_INPUT = "input[type=file i]"


def _input_type(element: Element) -> str | None:
    if element.node.tag != "input" or element.document.kind != "html":
        return None
    return (element.attribute("type") or "text").lower()


def is_tick(element: Element) -> bool:
    return _input_type(element) in _TICKS


def is_ticked(element: Element) -> bool:
    return "checked" in element.node.attrs


def is_field(element: Element) -> bool:
    """Whether it is a control that shows a text: one that was typed, or the options that were picked."""
    if element.node.tag in ("select", "textarea"):
        return element.document.kind == "html"
    return _input_type(element) not in (None, *_NO_FIELDS)


def is_control(element: Element) -> bool:
    return is_field(element) or is_tick(element)


def held_by(control: Element) -> str | list[str] | None:
    """What the control would send with its form. None for an element that has no value."""
    match control.node.tag:
        case "select":
            return _select_value(control)
        case "textarea":
            return _textarea_value(control)
        case "option":
            return _option_value(control.node)
        case "output":
            return control.text
        case "input":
            return _input_value(control)
        case _:
            return control.attribute("value")


def shown_by(control: Element) -> str:
    """What a person reads in the control."""
    if control.node.tag == "select":
        return ", ".join(clean(option.attrs.get("label") or option.text()) for option in _picked(control))
    if is_tick(control):
        return "true" if is_ticked(control) else "false"
    if _input_type(control) == "password":
        return ""
    return clean(str(held_by(control) or ""))


def caption_of(tick: Element) -> str:
    """The words beside a checkbox or a radio button."""
    if label := _label_around(tick.node) or _label_for(tick):
        return text_of(label)
    words = ""
    following = tick.node.next
    while following is not None and following.tag not in (*BLOCKS, "input"):
        words += text_of(following, trimmed=False)
        following = following.next
    return clean(words) or tick.attribute("aria-label") or tick.attribute("value") or ""


def _label_around(node: LexborNode) -> LexborNode | None:
    around = node.parent
    while around is not None and around.tag != "label":
        around = around.parent
    return around


def _label_for(control: Element) -> LexborNode | None:
    name = control.attribute("id")
    return next((label for label in control.document.tree.css("label[for]") if label.attrs["for"] == name), None)


def _select_value(select: Element) -> str | list[str]:
    values = [_option_value(option) for option in _picked(select)]
    if "multiple" in select.node.attrs:
        return values
    return "".join(values)


def _textarea_value(textarea: Element) -> str:
    text = textarea.live.value
    if text is None:
        text = textarea.node.text()
    return text.replace("\0", "")


def _input_value(control: Element) -> str:
    if is_tick(control):
        return _tick_value(control)
    value = control.attribute("value") or ""
    return value.replace("\r", "").replace("\n", "")


def _option_value(option: LexborNode) -> str:
    if "value" in option.attrs:
        return option.attrs["value"] or ""
    return clean(option.text())


def _picked(select: Element) -> list[LexborNode]:
    options = select.node.css("option")
    if (places := select.live.picked) is not None:
        return [options[place] for place in places if place < len(options)]
    return _picked_in_markup(select, options)


def _picked_in_markup(select: Element, options: list[LexborNode]) -> list[LexborNode]:
    marked = [option for option in options if "selected" in option.attrs]
    if "multiple" in select.node.attrs:
        return marked
    is_drop_down = select.attribute("size") in (None, "", "0", "1")
    if marked or not is_drop_down:
        return marked[-1:]
    usable = [option for option in options if "disabled" not in option.attrs]
    return usable[:1]


def _tick_value(tick: Element) -> str:
    ticked = _ticked_in_group(tick)
    if not ticked:
        return ""
    return ticked[-1].attributes.get("value", "on") or ""


def _ticked_in_group(tick: Element) -> list[LexborNode]:
    """The ticked ones among the controls that share its value, as radio buttons of one name do."""
    if _input_type(tick) == "radio" and (name := tick.attribute("name")):
        radios = _form_around(tick.node).css("input[type=radio i][checked]")
        return [radio for radio in radios if radio.attrs.get("name") == name]
    if is_ticked(tick):
        return [tick.node]
    return []


def _form_around(node: LexborNode) -> LexborNode:
    """The node's form, or else the root."""
    while node.tag != "form" and node.parent is not None and node.parent.is_element_node:
        node = node.parent
    return node


def file_input_of(element: Element) -> Element | None:
    """The file input that the element is, is the label of, or holds alone, as a drop zone does."""
    nodes = element.node.css(_FILE_INPUT)
    if element.node.tag == "label" and (name := element.attribute("for")):
        nodes = [node for node in element.document.tree.css(_FILE_INPUT) if node.attrs.get("id") == name]
    if len(nodes) != 1:
        return None
    return Element(element.document, nodes[0])
