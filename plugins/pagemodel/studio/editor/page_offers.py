"""What can be done with a page while nothing is selected."""

from collections.abc import Iterator

from pagemodel.page.document import Document, Element
from pagemodel.page.locators import by_css
from pagemodel.page.nodes import ancestors
from pagemodel.studio.editor.edits import Edit, with_keys
from pagemodel.studio.editor.offers import Offer, Values
from pagemodel.studio.editor.selection import is_among
from pagemodel.suggest.clicks import alone, written
from pagemodel.suggest.page import suggest_steps

_NAMES_A_USER = "input:not([type]), input[type=text], input[type=email], input[type=tel]"


def page_offers(document: Document) -> Iterator[Offer]:
    yield Offer("suggest", "Suggest", lambda edit, _: edit.add_all(suggest_steps(document)))
    yield Offer("scroll", "Scroll for more", lambda edit, _: edit.add_pager({"scroll": "page"}))
    if password := next((field for field in by_css(document, "input[type=password]") if field.visible), None):
        yield Offer("login", "Log in", lambda edit, values: _log_in(edit, document, password, values), "login")


def _log_in(edit: Edit, document: Document, password: Element, values: Values) -> None:
    form = Element(document, next((up for up in ancestors(password.node) if up.tag == "form"), document.root.node))
    fields = [field for field in by_css(form, f"{_NAMES_A_USER}, input[type=password]") if field.visible]
    before = fields[: next(n for n, field in enumerate(fields) if is_among(field, [password]))]
    sign = written(alone(document, password))
    new = [{"fill": with_keys(written(alone(document, field)), value=values.get("user", ""))} for field in before[-1:]]
    new.append({"fill": with_keys(sign, value=values.get("value", ""))})
    buttons = by_css(form, "[type=submit], button:not([type])") if form.tag == "form" else []
    send = next((button for button in buttons if button.visible), None)
    new.append({"click": written(alone(document, send))} if send else {"press": "Enter"})
    edit.add_login(new, document.url, sign)
