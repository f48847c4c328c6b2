"""The shop's pages of a real size, which scripts/setup-bench builds from the components in react/."""

import json
from functools import cache
from pathlib import Path

BUILT = Path(__file__).resolve().parents[1] / ".cache/react"
_HEAD = """<meta charset="utf-8"><title>Shop</title>
<link rel="stylesheet" href="/react/browser.css"><script defer src="/react/browser.js"></script>"""


@cache
def _templates():
    return json.loads((BUILT / "templates.json").read_text())


def _document(body):
    return f'<!doctype html><html lang="en"><head>{_HEAD}</head><body>{body}</body></html>'


def _to_hydrate(markup, content):
    data = f'<script id="content" type="application/json">{json.dumps(content)}</script>'
    return _document(f'<div id="root">{markup}</div>{data}')


def empty_page():
    return _document('<div id="root"></div>')


def item_page(number, product):
    markup = _templates()["item"].format(number=number, **product)
    return _to_hydrate(markup, {"number": number, "product": product})


def list_page(number, items, more):
    templates = _templates()
    content = {"root": "/hydrated", "number": number, "items": list(items)}
    cards = "".join(templates["card"].format(root=content["root"], item=item) for item in items)
    link = ""
    if more:
        content["next"] = str(number + 1)
        link = templates["next"].format(page=content["next"])
    return _to_hydrate(templates["list"].format(number=number, cards=cards, next=link), content)
