"""Features of where a block stands: on what kind of page, in which list, and how far from the headline."""

import re

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.blocks.clusters import Block
from pagemodel.content.blocks.survey import ASIDES, PRICE, Survey, prose_of

# Signs, among the types that a page declares, of an article, a product, a discussion and a listing.
_KINDS = [
    [re.compile(sign) for sign in signs]
    for signs in (
        ("Article|Posting", "og:article", "published"),
        ("Product|og:product",),
        ("Discussion|QAPage",),
        ("CollectionPage|ItemList|OfferCat",),
    )
]


def standing_of(page: Survey, blocks: list[Block]) -> NDArray[np.float64]:
    outline, boxes = page.outline, page.outline.layout.boxes
    members = [[boxes[n] for n in block.members] for block in blocks]
    holders = [max(some, key=lambda box: box.letters).holder for some in members]
    regions = [outline.region[holder] for holder in holders]
    free = np.array([not page.hints[holder] & ASIDES for holder in holders])
    kinds = [sum(bool(sign.search(outline.layout.types)) for sign in signs) for signs in _KINDS]

    # Cards are the content of a listing, and a distraction beside an article or a product.
    card = np.array([outline.is_card[region] for region in regions])
    priced = card & [bool(PRICE.search(f"{block.title or ''}\n{block.text}")) for block in blocks]
    letters = free * [sum(box.letters for box in some) for some in members]
    in_cards, in_priced = (letters[chosen].sum() / max(1, letters.sum()) for chosen in (card, priced))
    twins = card * [outline.twins[region] for region in regions]
    listing = [card * in_cards, priced * in_priced, np.minimum(1, twins / max(1, (twins * free).max())), in_cards]
    listing += [card * kinds[n] for n in (0, 1, 3)]

    order = np.arange(len(blocks))
    prose = np.cumsum(np.where(free, 1, 0.1) * [sum(map(prose_of, some)) for some in members])
    head = next((n for n, block in enumerate(blocks) if page.headline in block.members), None)
    steps, between = (0 * order, prose) if head is None else (order - head, abs(prose - prose[head]))
    place = [np.sign(steps) * np.log1p(abs(steps)), np.log1p(between), np.log1p(prose[-1] - prose), order == head]
    return np.column_stack(np.broadcast_arrays(*kinds, *listing, *place))
