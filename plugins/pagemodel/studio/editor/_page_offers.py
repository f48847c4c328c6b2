"""What can be done with a page while nothing is selected."""

from collections.abc import Iterator
from typing import Any

from pagemodel.page.document import Document, Element
from pagemodel.page.locators import by_css
from pagemodel.page.nodes import ancestors
from pagemodel.studio.editor._edits import Edit, with_keys
from pagemodel.studio.editor._offers import Offer, Values
from pagemodel.studio.editor._selection import is_among
from pagemodel.suggest.clicks import alone, written

_NAMES_A_USER = "input:not([type]), input[type=text], input[type=email], input[type=tel]"


def page_offers(document: Document) -> Iterator[Offer]:
    hint = "For a page that adds items as you scroll down. A run scrolls until no more come."
    yield Offer("scroll", "Add a scrolling step", lambda edit, _: edit.add_pager({"scroll": "page"}), hint=hint)
    if password := next((field for field in by_css(document, "input[type=password]") if field.visible), None):
        yield Offer("login", "Log in", lambda edit, values: _log_in(edit, document, password, values), "login")


def _log_in(edit: Edit, document: Document, password: Element, values: Values) -> None:
    """Writes the steps that fill in a login form and send it."""
    form = Element(document, next((up for up in ancestors(password.node) if up.tag == "form"), document.root.node))
    sign = written(alone(document, password))
    new: list[dict[str, Any]] = []
    if user := _field_before(password, form):
        new.append({"fill": with_keys(written(alone(document, user)), value=values.get("user", ""))})
    new.append({"fill": with_keys(sign, value=values.get("value", ""))})
    if button := _submit_button(form):
        new.append({"click": written(alone(document, button))})
    else:
        new.append({"press": "Enter"})
    edit.add_login(new, document.url, sign)


def _field_before(password: Element, form: Element) -> Element | None:
    before = None
    for field in by_css(form, f"{_NAMES_A_USER}, input[type=password]"):
        if is_among(field, [password]):
            break
        if field.visible:
            before = field
    return before


def _submit_button(form: Element) -> Element | None:
    if form.tag != "form":
        return None
    return next((button for button in by_css(form, "[type=submit], button:not([type])") if button.visible), None)
