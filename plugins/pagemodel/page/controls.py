"""What a form control holds, and what it shows."""

from selectolax.lexbor import LexborNode

from pagemodel.page.document import BLOCKS, Element, clean, text_of

_TICKS = ("checkbox", "radio")
_NO_FIELDS = (*_TICKS, "hidden", "submit", "reset", "button", "image", "file")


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
    node = control.node
    if node.tag == "select":
        values = [_option_value(option) for option in _picked(control)]
        return values if "multiple" in node.attrs else "".join(values)
    if node.tag == "textarea":
        typed = control.live.value
        return (node.text() if typed is None else typed).replace("\0", "")
    if node.tag == "option":
        return _option_value(node)
    if node.tag == "output":
        return control.text
    if is_tick(control):
        return _tick_value(control)
    value = control.attribute("value")
    return (value or "").replace("\r", "").replace("\n", "") if node.tag == "input" else value


def shown_by(control: Element) -> str:
    if control.node.tag == "select":
        return ", ".join(clean(option.attrs.get("label") or option.text()) for option in _picked(control))
    if is_tick(control):
        return "true" if is_ticked(control) else "false"
    return "" if _input_type(control) == "password" else clean(str(held_by(control) or ""))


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


def _option_value(option: LexborNode) -> str:
    return (option.attrs["value"] or "") if "value" in option.attrs else clean(option.text())


def _picked(select: Element) -> list[LexborNode]:
    options = select.node.css("option")
    if (places := select.live.picked) is not None:
        return [options[place] for place in places if place < len(options)]
    marked = [option for option in options if "selected" in option.attrs]
    if "multiple" in select.node.attrs:
        return marked
    is_drop_down = select.attribute("size") in (None, "", "0", "1")
    usable = [option for option in options if "disabled" not in option.attrs and is_drop_down]
    return marked[-1:] or usable[:1]


def _tick_value(tick: Element) -> str:
    """Radio buttons of one name hold one value between them."""
    group = [tick.node]
    if _input_type(tick) == "radio" and (name := tick.attribute("name")):
        form = tick.node
        while form.tag != "form" and form.parent is not None and form.parent.is_element_node:
            form = form.parent
        group = [radio for radio in form.css("input[type=radio i][checked]") if radio.attrs.get("name") == name]
    ticked = [node for node in group if "checked" in node.attrs]
    if not ticked:
        return ""
    return (ticked[-1].attrs["value"] or "") if "value" in ticked[-1].attrs else "on"
