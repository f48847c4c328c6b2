import pytest

from pagemodel.errors import UsageError
from pagemodel.suggest.clicks import alike, items_of, links_of
from pagemodel.suggest.page import main_list, suggest_steps
from pointing import each, ids, page, select

INSIDE = '<img src="/{n}.png"><h3><a t href="/p/{n}">{name}</a></h3><span class="price">{price}</span>'
CARD = f'<div x class="card">{INSIDE}</div>'
OTHER = CARD.replace(" x ", " ").replace(" t ", " ")
ROW = '<tr x class="{zebra}"><td><a t href="/p/{n}">{name}</a></td><td>{price}</td><td>{n}</td></tr>'
LINE = '<li x><a t href="/p/{n}">{name}</a> {price}</li>'
HEAD = "<tr><th>Name</th><th>Price</th><th>Stock</th></tr>"
TAILWIND = (
    '<div x class="flex flex-col rounded-lg p-4 hover:shadow"><a t class="text-lg font-bold" href="/p/{n}">{name}</a>'
    '<p class="text-sm text-gray-500">Made of wood {n}</p><p class="text-sm font-bold">{price}</p></div>'
)
LISTS = {
    "zebra rows": (f"<table id=stock>{HEAD}{each(ROW)}</table>", "#stock tr:has(td)"),
    "headings among rows": (
        f"<table>{HEAD}{each(ROW, range(3))}<tr><td colspan=3>Outdoor</td></tr>{each(ROW, range(3, 7))}</table>",
        None,
    ),
    "a featured card": (
        f'<div><div x class="card featured"><b>Pick</b><div class=body>{each(INSIDE, [0])}</div></div>'
        f"{each(CARD, range(1, 7))}</div>",
        ".card",
    ),
    "an advert": (
        f'<div>{each(CARD, range(3))}<div class="card ad"><a href="/ad"><img src="/ad.png"></a><p>Buy now</p></div>'
        f"{each(CARD, range(3, 7))}</div>",
        ".card:not(.ad)",
    ),
    "a badge on every other card": (
        "<div>"
        + "".join(each(CARD.replace("<h3>", "<b>New</b><del>$9</del>" * (n % 2) + "<h3>"), [n]) for n in range(6))
        + "</div>",
        ".card",
    ),
    "rows of three": (
        "<div>"
        + "".join(f'<div class="row">{each(CARD, row)}</div>' for row in ([0, 1, 2], [3, 4, 5], [6]))
        + "</div>",
        ".card",
    ),
    "groups": (
        "".join(
            f"<section><h2>Part {row[0]}</h2><ul>{each(LINE, row)}</ul></section>"
            for row in ([0, 1, 2], [3, 4, 5], [6])
        ),
        None,
    ),
    "recommendations": (
        f'<div id="results">{each(CARD, range(4))}</div><div><h2>You may also like</h2>{each(OTHER)}</div>',
        "#results .card",
    ),
    "two named lists": (f'<div id="all">{each(CARD)}</div><div id="picks">{each(OTHER, [1, 2])}</div>', "#all .card"),
    "terms": (
        f"<dl>{each('<dt x><a t href=/p/{n}>{name}</a></dt><dd>All about the {name}, at length</dd>')}</dl>",
        None,
    ),
    "two rows each": (
        "<table>"
        + each(
            '<tr x class="story"><td>{n}.</td><td><a t href="/p/{n}">{name}</a></td></tr><tr><td></td><td>'
            '<span class=score>{n} points</span> by <a href="/u/{n}">user{n}</a> <a href="/i/{n}">talk</a></td></tr>'
            '<tr class="spacer"></tr>'
        )
        + "</table>",
        ".story",
    ),
    "nested": (
        '<ul class="toc">'
        + each('<li x><a t href="/p/{n}">{name}</a><ul><li><a href="/a/{n}">Care</a><li><a href="/b/{n}">Size</a></ul>')
        + "</ul>",
        ".toc > li",
    ),
    "tags in items": (
        "<div>"
        + each(
            '<div x class="quote"><span t class="text">{name} is a fine thing</span><div class="tags">'
            '<a class="tag" href="/t/{n}">wood{n}</a><a class="tag" href="/t/b">home</a></div></div>'
        )
        + "</div>",
        ".quote",
    ),
    "tailwind": (f'<main><div class="grid grid-cols-3 gap-4">{each(TAILWIND)}</div></main>', None),
    "modules": (f"<div>{each(CARD).replace('card', 'Card_root__a1B2c')}</div>", '[class*="Card_root__"]'),
    "hashes": (f"<div id=hits>{each(CARD).replace('card', 'css-1x9zq3')}</div>", "#hits div"),
    "layout table": (
        "<table>"
        + "".join(f"<tr>{each(f'<td x>{INSIDE}</td>', row)}</tr>" for row in ([0, 1, 2], [3, 4, 5]))
        + "</table>",
        None,
    ),
}


@pytest.mark.parametrize(("body", "css"), LISTS.values(), ids=LISTS)
def test_any_item_any_title_and_suggest_give_the_list(body, css):
    document = page(body)
    items, titles = select(document, "[x]"), select(document, "[t]")
    for item, title in zip(items, titles, strict=True):
        found = alike(document, [item])
        assert ids(found.elements) == ids(items), found.selector
        assert found.selector.text == css or (css is None and ":nth" not in found.selector.text)
        assert ids((found := alike(document, [title])).elements) == ids(titles), found.selector
        assert ids(items_of(document, found).elements) == ids(items)
    assert ids(main_list(document).elements) == ids(items)


@pytest.mark.parametrize(
    ("template", "holder"),
    [
        (ROW.replace("<td>{price}", "<td v>{price}"), "table"),
        ("<li><h3>{name}</h3><p>Oak</p><p v>{price}</p></li>", "ul"),
    ],
)
def test_an_unnamed_value_gives_its_column(template, holder):
    document = page(f"<{holder}>{each(template)}</{holder}>")
    values = select(document, "[v]")
    assert ids(alike(document, values[2:3]).elements) == ids(values)


def test_a_lone_element_gives_itself():
    document = page(f"<h1>Benches</h1><div>{each(CARD)}</div>")
    found = alike(document, select(document, "h1"))
    assert (found.selector.text, len(found.elements), links_of(document, found)) == ("h1", 1, None)


def test_a_second_example_widens():
    document = page(LISTS["two named lists"][0])
    cards = select(document, ".card")
    assert alike(document, [cards[0], cards[-1]]).selector.text == ".card"


@pytest.mark.parametrize(
    ("marked", "css"),
    [
        (OTHER.replace('"card"', '"card sold"'), ".card:not(.sold)"),
        (OTHER.replace("<h3>", '<i class="gone"></i><h3>'), ".card:not(:has(.gone))"),
        (OTHER.replace("<h3>", '<i class="badge">Sold</i><h3>'), '.card:not(:has(:text-is("Sold")))'),
    ],
)
def test_an_exclusion_takes_its_like_along(marked, css):
    document = page(f"<div>{each(CARD, [0, 1])}{each(marked, [2, 3])}{each(CARD, [4])}</div>")
    cards = select(document, ".card")
    assert alike(document, cards[:1], cards[2:3]).selector.text == css


def test_an_exclusion_with_nothing_to_go_by_drops_only_itself():
    document = page(f"<div>{each(CARD)}</div>")
    cards = select(document, ".card")
    assert ids(alike(document, cards[1:2], cards[:1]).elements) == ids(cards[1:])
    with pytest.raises(UsageError, match="No selector holds"):
        alike(document, cards[:1], cards[:1])


def test_an_item_that_lacks_the_pointed_part_is_still_an_item():
    document = page(f"<div>{each(CARD, range(5))}{each(CARD.replace('price', 'n'), [5])}</div>")
    prices = alike(document, select(document, ".price")[:1])
    assert (len(prices.elements), len(items_of(document, prices).elements)) == (5, 6)


def test_items_lead_to_their_own_links():
    card = CARD.replace("<img", '<a href="/by/{zebra}">Maker</a><a href="/cart?add={n}">Add</a><img')
    document = page(f"<div>{each(card)}</div>")
    links = links_of(document, alike(document, select(document, ".card")[:1]))
    assert (links.selector.text, ids(links.elements)) == (".card h3 a", ids(select(document, "[t]")))


def test_menus_alone_are_no_list():
    with pytest.raises(UsageError, match="no list"):
        suggest_steps(page("<h1>About us</h1><p>We make benches.</p><p>We have done so for years.</p>"))


def test_one_item_of_several_groups_can_be_excluded():
    document = page(LISTS["groups"][0])
    items = select(document, "[x]")
    assert ids(alike(document, items[:1], items[4:5]).elements) == ids(items[:4] + items[5:])


def test_examples_from_unrelated_lists_give_both():
    document = page(f"<div>{each(CARD)}</div><table>{HEAD}{each(ROW)}</table>")
    titles = select(document, "[t]")
    assert ids(alike(document, [titles[0], titles[-1]]).elements) == ids(titles)


def test_a_list_of_components_is_read_through_their_shadow_roots():
    component = f'<x-card><template shadowrootmode="open">{INSIDE}</template></x-card>'
    document = page(f"<div>{each(component)}</div>")
    titles = select(document, "x-card >>> [t]")
    found = alike(document, titles[:1], titles[1:2])
    assert ids(found.elements) == ids([titles[0], *titles[2:]])
    cards = items_of(document, alike(document, titles[:1]))
    assert (cards.selector.text, ids(links_of(document, cards).elements)) == ("x-card", ids(titles))
    assert suggest_steps(document)[1]["extract"]["price"] == {"css": ". >>> .price", "type": "number"}
