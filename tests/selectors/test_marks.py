"""The one description of an element: which names are stable, how they are spelled, and what they cost."""

import pytest

from pagemodel.model.locators import Selector
from pagemodel.selectors import costs
from pagemodel.selectors.marks import cheapest, marks, shared, tag_and_marks
from pagemodel.selectors.names import ClassKind, authored_part, class_kind
from pagemodel.selectors.spelling import in_order, is_positional
from pointing import ids, page, select


def element(markup):
    return select(page(f"<main>{markup}</main>"), "main > *")[0]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (ClassKind.MEANINGFUL, "price product-card card__title searchResult"),
        (ClassKind.LAYOUT, "mt-2 col-md-4 flex text-sm container"),
        (ClassKind.GENERATED, "css-1q2w3e sc-bdVaJa _3fQx post-8312 Card_price__x7Yq2"),
        (ClassKind.STATE, "active is-open odd has-image"),
    ],
)
def test_a_class_is_known_by_its_name(kind, names):
    assert {name: class_kind(name) for name in names.split()} == dict.fromkeys(names.split(), kind)


@pytest.mark.parametrize(("name", "part"), [("Card_price__x7Yq2", "price"), ("card__price", "card__price")])
def test_a_modules_class_keeps_what_its_author_wrote(name, part):
    assert authored_part(name) == part


def test_meaning_is_cheaper_than_looks_and_looks_than_what_is_generated():
    node = element('<b itemprop="price" id="p9341" class="active mt-2 amount Card_sum__x7Yq2" data-sale>5</b>').node
    order = ['[itemprop="price"]', ".amount", '[class*="Card_sum__"]', "[data-sale]", "b", ".mt-2", "#p9341", ".active"]
    assert [css for css in cheapest(tag_and_marks(node)) if css in order] == order


@pytest.mark.parametrize(
    "markup",
    [
        '<b class="md:flex w-1/2 2col">5</b>',
        '<b id="form:price">5</b>',
        "<b name='say \"hi\"'>5</b>",
        '<b aria-label="Page 12" data-v-a1b2>5</b>',
        '<b name="${price}">5</b>',
    ],
)
def test_what_needs_escaping_or_holds_a_number_is_no_mark(markup):
    assert marks(element(markup).node) == {}


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="https://shop.test/products/7" rel="next" class="flex px-4 Card_root__a1B2c" id="top">x</a>',
        '<input name="user[email]" type="email" placeholder="Your e-mail" data-required>',
        "<o:p class='note note'>x</o:p>",
    ],
)
def test_every_mark_matches_its_element(markup):
    target = element(markup)
    for css in tag_and_marks(target.node):
        assert target.node.mem_id in ids(select(target.document, css)), css


def test_shared_marks_are_those_of_every_element():
    cards = select(page('<p class="card sale"></p><p class="card"></p>'), ".card")
    assert shared(marks(card.node) for card in cards) == {".card": costs.MEANINGFUL_CLASS}


def test_parts_are_put_in_the_order_that_css_wants():
    assert "".join(in_order([":has(a)", ".card", "li", "[data-id]"])) == "li.card[data-id]:has(a)"


@pytest.mark.parametrize(
    ("selector", "positional"),
    [
        (Selector("css", "td:nth-child(2)"), True),
        (Selector("xpath", "//td[2]"), True),
        (Selector("css", '[name="a"]:not(.first)'), False),
    ],
)
def test_a_position_is_recognised(selector, positional):
    assert is_positional(selector) is positional
