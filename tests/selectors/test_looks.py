"""What an element's surroundings say of it."""

import pytest

from pagemodel.selectors.looks import Suspicion, label, resemblance, suspicions, tokens
from pointing import page, select


def marked(body):
    return select(page(body), "[x]")[0]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<dl><dt>Weight</dt><dd><b x>5</b></dd></dl>", "Weight"),
        ("<p>Weight: <b x>5</b></p>", "Weight"),
        ('<p><i class="spec-label">Weight</i> <b x>5</b></p>', "Weight"),
        ("<p>It weighs <b x>5</b></p>", None),
    ],
)
def test_a_label_is_marked_as_one(body, text):
    assert label(marked(body).node) == text


@pytest.mark.parametrize(
    ("body", "suspected"),
    [
        ("<p><del><b x>$9</b></del></p>", {Suspicion.FORMER_VALUE}),
        ("<p>Was: <b x>$9</b></p>", {Suspicion.FORMER_VALUE}),
        ("<div><h2>You may also like</h2><b x>$9</b></div>", {Suspicion.OTHER_ITEM}),
        ("<p><b x>$9</b></p>", set()),
    ],
)
def test_former_prices_and_teasers_are_suspected(body, suspected):
    assert suspicions(marked(body)) == suspected


def test_resemblance_ignores_the_value():
    old = marked('<p>Price: <b x class="price">$9</b></p>')
    assert resemblance(old, marked('<p>Price: <b x class="price">$1,200</b></p>')) == pytest.approx(1)
    assert resemblance(old, marked('<p>Maker: <i x class="brand">Ash</i></p>')) == 0


def test_tokens_outlast_a_redesign():
    old = marked('<p x class="card" data-id="7"><a href="/p/7">Bench</a></p>')
    new = marked('<div x class="css-1x" data-id="7"><h3><a href="p/7"> Bench </a></h3><script>f()</script></div>')
    assert tokens(old) == tokens(new) == {"data-id=7", "http://shop.test/p/7", "Bench"}
