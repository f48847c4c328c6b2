"""Features of where a block stands: on what kind of page, in which list, and how far from the headline."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.blocks._survey import ASIDES, PRICE, Survey, prose_of
from pagemodel.content.blocks.clusters import Block
from pagemodel.content.blocks.outline import Outline

Column = NDArray[Any]


class _Kinds(NamedTuple):
    """How many signs of each kind of page are among the types that a page declares."""

    article: int
    product: int
    discussion: int
    listing: int


def standing_of(page: Survey, blocks: list[Block]) -> NDArray[np.float64]:
    members = [[page.outline.layout.boxes[n] for n in block.members] for block in blocks]
    holders = [max(boxes, key=lambda box: box.letters).holder for boxes in members]
    free = np.array([not page.hints[holder] & ASIDES for holder in holders])
    letters = free * [sum(box.letters for box in boxes) for boxes in members]
    prose = np.where(free, 1, 0.1) * [sum(map(prose_of, boxes)) for boxes in members]
    kinds = _kinds_of(page.outline.layout.types)
    listing = _card_features(page.outline, blocks, holders, free, letters, kinds)
    place = _place_features(page, blocks, np.cumsum(prose))
    return np.column_stack(np.broadcast_arrays(*kinds, *listing, *place))


def _kinds_of(types: str) -> _Kinds:
    def signs(*patterns: str) -> int:
        return sum(bool(re.search(pattern, types)) for pattern in patterns)

    return _Kinds(
        article=signs("Article|Posting", "og:article", "published"),
        product=signs("Product|og:product"),
        discussion=signs("Discussion|QAPage"),
        listing=signs("CollectionPage|ItemList|OfferCat"),
    )


def _card_features(
    outline: Outline, blocks: list[Block], holders: list[int], free: Column, letters: Column, kinds: _Kinds
) -> list[Column]:
    """Cards are the content of a listing, and a distraction beside an article or a product.

    `free` marks the blocks that are not called asides, and `letters` counts only theirs.
    """
    regions = [outline.region[holder] for holder in holders]
    card = np.array([outline.is_card[region] for region in regions])
    priced = card & [bool(PRICE.search(f"{block.title or ''}\n{block.text}")) for block in blocks]
    in_cards = letters[card].sum() / max(1, letters.sum())
    in_priced = letters[priced].sum() / max(1, letters.sum())
    twins = card * [outline.twins[region] for region in regions]
    return [
        card * in_cards,
        priced * in_priced,
        np.minimum(1, twins / max(1, (twins * free).max())),
        in_cards,
        card * kinds.article,
        card * kinds.product,
        card * kinds.listing,
    ]


def _place_features(page: Survey, blocks: list[Block], prose_so_far: Column) -> list[Column]:
    """The blocks and the prose between a block and the headline, the prose after it, and whether it is the headline."""
    order = np.arange(len(blocks))
    head = next((n for n, block in enumerate(blocks) if page.headline in block.members), None)
    if head is None:
        steps = np.zeros_like(order)
        between = prose_so_far
    else:
        steps = order - head
        between = abs(prose_so_far - prose_so_far[head])
    after = prose_so_far[-1] - prose_so_far
    return [np.sign(steps) * np.log1p(abs(steps)), np.log1p(between), np.log1p(after), order == head]
