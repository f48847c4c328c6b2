"""What a control looks made for, which decides what is offered first when it is clicked."""

from enum import Enum, auto

from selectolax.lexbor import LexborNode

from pagemodel.content.pagers import in_pager, loads_more
from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import words
from pagemodel.selectors.tree import upwards
from pagemodel.suggest._controls import is_control
from pagemodel.suggest._pagers import after_current, is_next
from pagemodel.suggest.going_back import backwardness

_POP_UP_WORDS = {"cookie", "cookies", "consent", "gdpr", "modal", "popup", "overlay", "newsletter", "onetrust"}


class ControlUse(Enum):
    """What an element is there for."""

    NEXT = auto()
    MORE = auto()
    OTHER_PAGE = auto()  # a pager's number that is not the next one
    BACK = auto()
    IN_POP_UP = auto()
    BUTTON = auto()
    UNKNOWN = auto()


def use_of(element: Element) -> ControlUse:
    """That of the control that it is a part of."""
    control = next(filter(is_control, upwards(element.node)), None)
    node = control or element.node
    if is_next(node) and not loads_more(node):
        return ControlUse.NEXT
    if control is None:
        return ControlUse.UNKNOWN
    if loads_more(control):
        return ControlUse.MORE
    if text_of(control).isdecimal() and in_pager(control):
        return _of_page_number(control)
    if any(map(_is_a_pop_up, upwards(control))):
        return ControlUse.IN_POP_UP
    if backwardness(control) > 0:
        return ControlUse.BACK
    if control.tag in ("button", "input") or control.attrs.get("role") == "button":
        return ControlUse.BUTTON
    return ControlUse.UNKNOWN


def _of_page_number(control: LexborNode) -> ControlUse:
    if after_current(control):
        return ControlUse.NEXT
    return ControlUse.OTHER_PAGE


def _is_a_pop_up(node: LexborNode) -> bool:
    if node.tag in ("body", "html"):  # these often have such a class too, while a pop-up is open
        return False
    return (
        node.tag == "dialog" or node.attrs.get("role") in ("dialog", "alertdialog") or bool(_POP_UP_WORDS & words(node))
    )
