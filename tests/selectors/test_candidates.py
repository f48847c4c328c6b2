"""Many selectors for one element."""

import pytest

from pagemodel.selectors.candidates import selectors_for
from pointing import page, select


def offers(markup, **options):
    document = page(f"<b>other</b>{markup}")
    [target] = select(document, "[x]")
    return [str(selector) for selector in selectors_for(target, document.root, **options)]


@pytest.mark.parametrize(
    ("markup", "best"),
    [
        ('<b x id="p93412" class="css-1q2w3e mt-2 amount">5</b>', ".amount"),
        ('<b x class="amount" itemprop="price">5</b>', '[itemprop="price"]'),
        ('<b x class="Card_price__x7Yq2">5</b>', '[class*="Card_price__"]'),
        ('<p class="buy"><b x class="sc-bdVaJa">5</b></p>', ".buy b"),
        ("<p>Weight: <b x>5</b></p>", "label: Weight"),
        ('<b class="price sale">4</b><b x class="price">5</b>', ".price:not(.sale)"),
        ('<p class="facts"><b>4</b><b x>5</b></p>', ".facts > b:nth-of-type(2)"),
    ],
)
def test_the_cheapest_selector_rests_on_meaning(markup, best):
    assert offers(markup)[0] == best


def test_a_hint_prefers_the_name_that_says_it():
    markup = '<b x class="big total-price">5</b>'
    assert (offers(markup)[0], offers(markup, hint="price")[0]) == (".big", ".total-price")


def test_an_item_of_a_list_need_not_be_the_first_match():
    markup = '<p class="card">4</p><p x class="card">5</p>'
    assert ".card" not in offers(markup)
    assert offers(markup, many=True)[0] == ".card"


def test_only_a_control_is_named_by_its_text():
    assert "link_text: Next" not in offers("<a x>Next</a>")
    assert offers("<a x>Next</a>", by_text=True)[0] == "link_text: Next"


def test_a_text_that_would_be_taken_for_a_variable_is_not_used():
    assert not [offer for offer in offers("<a x>${next}</a>", by_text=True) if "${" in offer]
