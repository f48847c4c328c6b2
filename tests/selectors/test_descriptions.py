"""One selector for a set of elements."""

import pytest

from pagemodel.selectors.candidates import selectors_for
from pagemodel.selectors.descriptions import describe
from pointing import ids, page, select


def described(document, css="[x]"):
    return describe(document.root, [element.node for element in select(document, css)])


@pytest.mark.parametrize(
    ("body", "css"),
    [
        ('<p x class="card mt-2"></p><p x class="card"></p>', ".card"),
        ('<div id="hits"><p x class="card"></p></div><div><p class="card"></p></div>', "#hits .card"),
        ('<p x class="card"></p><p x class="card"></p><p class="card ad"></p>', ".card:not(.ad)"),
        ('<p x class="card"><i class="sale"></i></p><p class="card"></p>', ".card:has(.sale)"),
        ('<p class="card"></p><p x class="card"></p>', ".card:nth-of-type(2)"),
        ('<div class="notes"><p x></p><p x></p></div>', ".notes p"),
    ],
)
def test_it_matches_just_the_set(body, css):
    document = page(body)
    found = described(document)
    assert (found.css, list(found.matched)) == (css, ids(select(document, "[x]")))


def test_it_keeps_all_of_a_set_that_nothing_tells_from_the_rest():
    document = page("".join(f'<p {"x" * (n % 2)} class="card"></p>' for n in range(30)))
    assert set(ids(select(document, "[x]"))) < described(document).matched.keys()


@pytest.mark.parametrize(
    "attributes", ['class="css-1q2w3e amount"', 'class="Card_price__x7Yq2"', 'id="total"', 'id="p9" itemprop="price"']
)
def test_both_searches_call_an_element_the_same(attributes):
    document = page(f"<b>other</b><b x {attributes}>5</b>")
    [target] = select(document, "[x]")
    assert described(document).css == next(iter(selectors_for(target, document.root))).text
