"""Neither the order of a list nor an advert in it changes a record of a model that was made by pointing."""

import os

import pytest

from analysts import analyst_at_work
from pagemodel.page.document import Element
from storefronts import PAGE_SIZE, Storefront

SEEDS = range(*map(int, os.environ.get("PAGEMODEL_TEST_SEEDS", "0:6").split(":")))


def model_by_pointing(shop, url):
    """The seed decides which items are clicked, and whether the pager and the advert come before the fields."""
    chance = shop.chance
    shown = [entry for entry in shop.entries[:PAGE_SIZE] if not entry.is_sponsored]
    pager_is_first = chance.random() < 0.5
    advert_is_first = chance.random() < 0.5
    with analyst_at_work() as analyst:
        analyst.open({"goto": url})
        if pager_is_first:
            analyst.click_text("Next").take_first("next")
        analyst.click_text(chance.choice(shown).name)
        if shop.sponsoring and advert_is_first and "Paid lamp" in selected_texts(analyst):
            analyst.click_text("Paid lamp")
        analyst.take_first("each")
        if ["Paid lamp"] in [list(record.values()) for record in analyst.state["records"]]:
            analyst.click_text("Paid lamp").take("leave_out")
        analyst.click_text(f"${chance.choice(shown).price:.2f}").take_first("extract")
        [card] = [title.node.parent for title in analyst.find("h3") if title.text == shown[-1].name]
        analyst.click_element(Element(analyst.document, card.css_first("em"))).take("all")
        if not pager_is_first:
            analyst.click_text("Next").take_first("next")
        return analyst.text


def selected_texts(analyst):
    return [element.text for element in analyst.picked.selection.elements]


@pytest.mark.parametrize("seed", SEEDS)
def test_order_and_adverts_change_no_record(seed, serve, crawl):
    shop = Storefront(seed)
    model = model_by_pointing(shop, serve({"/": shop.page}).url)
    for change in (lambda: None, shop.shuffle, shop.add_adverts):
        change()
        crawled = crawl(model, engine="http")
        # Where the cards have no name, nothing tells a banner from a card that lacks a value.
        may_fail = change == shop.add_adverts and shop.naming in ("bare", "utilities")
        assert may_fail or not crawled.faults, f"{shop}\n{model}"
        assert [list(record.values()) for record in crawled.records] == shop.records, f"{shop}\n{model}"
