"""The way into shadow roots."""

import pytest

from pagemodel.errors import UsageError
from pagemodel.selectors.frames import behind, entrance, hosts
from pointing import ids, page, select


def showing(tag, inner):
    """A page with a component, whose shadow root is the inner document."""
    document = page(f"<{tag}></{tag}><p>Beside</p>")
    document.inner[select(document, tag)[0].node.mem_id] = inner
    return document


@pytest.fixture
def document():
    return showing("x-card", showing("x-price", page("<b>5</b>")))


def test_the_entrance_is_the_outermost_host(document):
    [value] = select(document, "x-card >>> x-price >>> b")
    card = entrance(document.root, value)
    assert list(hosts(document)) == ids([card]) == ids(select(document, "x-card"))
    assert entrance(behind(card), value).tag == "x-price"


def test_an_element_outside_the_scope_is_refused(document):
    with pytest.raises(UsageError, match="outside the current element"):
        entrance(select(document, "p")[0], select(document, "x-card >>> x-price")[0])
