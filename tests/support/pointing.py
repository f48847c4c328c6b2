"""Pages to point at. What a test expects carries the attribute `x`, which no selector may use."""

from pagemodel.model.locators import Selector
from pagemodel.page.parser import parse_response
from pagemodel.selectors.matches import elements

NAMES = ["Alder bench", "Birch stool", "Cedar chest", "Damson shelf", "Elm table", "Fir ladder", "Gorse basket"]
MENU = "".join(f'<li><a href="/c/{n}">Department number {n}</a></li>' for n in range(40))


def page(body, lang="en"):
    chrome = f'<div class="top-menu"><ul>{MENU}</ul></div>{body}<footer><ul>{MENU}</ul></footer>'
    return parse_response("http://shop.test/list", "text/html", f'<!doctype html><html lang="{lang}">{chrome}'.encode())


def each(template, numbers=range(7)):
    zebra = ("odd", "even")
    return "".join(template.format(n=n, name=NAMES[n], zebra=zebra[n % 2], price=f"${n + 3}.50") for n in numbers)


def select(document, css):
    return elements(document.root, Selector("css", css))


def ids(found):
    return [element.node.mem_id for element in found]
