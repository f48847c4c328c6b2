"""An element's like, by structure alone."""

import pytest

from pagemodel.selectors.likeness import Likeness
from pagemodel.selectors.peers import counterpart, peers
from pagemodel.selectors.tree import spread
from pointing import each, ids, page, select

INSIDE = '<h3 class="name"><a>A</a></h3><b class="price">1</b>'


@pytest.mark.parametrize(
    ("one", "other", "twins"),
    [
        (f'<div class="card odd">{INSIDE}</div>', f'<div class="card even">{INSIDE}<img></div>', True),
        (f'<div class="post-17">{INSIDE}</div>', f'<div class="post-18">{INSIDE}</div>', True),
        (f'<div class="card">{INSIDE}</div>', '<div class="card ad"><a><img></a><p>Buy</p></div>', False),
        (f'<div class="card">{INSIDE}</div>', f'<div class="card header">{INSIDE}</div>', False),
        (f"<div>{INSIDE}</div>", "<div></div>", False),
        (f"<div>{INSIDE}</div>", f"<section>{INSIDE}</section>", False),
    ],
)
def test_twins_come_from_one_template(one, other, twins):
    first, second = select(page(f"<main>{one}{other}</main>"), "main > *")
    assert Likeness().twins(first.node, second.node) is twins


@pytest.mark.parametrize(
    "body",
    [
        f"<ul>{each('<li><h3>{name}</h3><p>Oak</p><p x>{price}</p></li>')}</ul>",
        f"<table>{each('<tr><td>{name}</td><td x>{price}</td></tr>')}</table>",
        "<div>"
        + each("<article><h3>{name}</h3><div><a x class=tag>a</a><a x class=tag>b</a></div></article>", [0])
        + each("<article><h3>{name}</h3><div><a x class=tag>c</a></div></article>", [1, 2])
        + "</div>",
    ],
    ids=["a field", "a column", "tags"],
)
def test_peers_stand_in_the_same_place_of_each_item(body):
    document = page(body)
    wanted = select(document, "[x]")
    assert [node.mem_id for node in peers(document.root, wanted[0].node)] == ids(wanted)


def test_a_counterpart_is_found_under_another_wrapper_and_is_never_a_neighbour():
    document = page(
        '<article><b class="price">1</b></article>'
        '<article><div><b class="price">2</b></div></article>'
        '<article><b class="stock">3</b></article>'
    )
    first, wrapped, without = select(document, "article")
    price = select(document, ".price")[0].node
    assert counterpart(first, price, wrapped).text() == "2"
    assert counterpart(first, price, without) is None


def test_a_sample_is_even_and_has_both_ends():
    assert (spread(range(101), 5), spread(range(3), 5)) == ([0, 25, 50, 75, 100], [0, 1, 2])
