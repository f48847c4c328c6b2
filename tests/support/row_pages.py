"""Pages on which things stand at known points, so that a test can point without reading a picture."""

from sites import html

STYLE = """<style>body, h1, h3, p, form {margin: 0; font-size: 16px}
h1, h3, p, input, button, select, .pager a {display: block; height: 40px; width: 300px; box-sizing: border-box}
</style>"""


def page(body, script="", **options):
    """Each thing is a row of 40 pixels."""
    return html(STYLE + body, script, **options)


def card(n, kind="offer", price=True):
    cost = f'<p class="price">{n}9.50 €</p>' if price else "<p></p>"
    return f'<div class="{kind}"><h3><a href="/item/{n}">Item {n}</a></h3>{cost}</div>'


def listing(visit, card=card):
    number = int(visit.query.get("page", 1))
    cards = "".join(card(3 * number - 2 + n) for n in range(3))
    pager = f'<a rel="next" href="/?page={number + 1}">Next</a>' if number < 3 else ""
    return page(f'<h1>Offers</h1><main>{cards}</main><nav class="pager">{pager}</nav>')


SHOP = {"/": listing, "/item/*": lambda visit: page(f'<h1>Item {visit.number}</h1><p class="sku">0{visit.number}</p>')}
