"""The way into shadow roots."""

import pytest

from pagemodel.errors import UsageError
from pagemodel.selectors.frames import behind, entrance, hosts
from suggest.snapshots import ids, page, select

OPEN = '<template shadowrootmode="open">'
NESTED = f"<x-card>{OPEN}<x-price>{OPEN}<b>5</b></template></x-price></template></x-card><p>Beside</p>"


def test_the_entrance_is_the_outermost_host():
    document = page(NESTED)
    [value] = select(document, "x-card >>> x-price >>> b")
    card = entrance(document.root, value)
    assert list(hosts(document)) == ids([card]) == ids(select(document, "x-card"))
    assert entrance(behind(card), value).tag == "x-price"


def test_an_element_outside_the_scope_is_refused():
    document = page(NESTED)
    with pytest.raises(UsageError, match="outside the current element"):
        entrance(select(document, "p")[0], select(document, "x-card >>> x-price")[0])
