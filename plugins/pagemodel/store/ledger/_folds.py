"""Under a `limit` most branches of a long list never run, so most of them get no row of their own.

The first branch of each thousand carries the others in its payload, and its `finished` is their number. They are listed
before anyone holds it. Until then it is pending or beyond the limit, and so speaks for them all.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

FOLD = 1000


class Folded(NamedTuple):
    """A pending branch, with what its row will need."""

    id: str
    order: Sequence[int]
    input: str
    label: str
    stage: int
    text: str  # its JSON


def with_folded(own: str, folded: Sequence[Folded]) -> str:
    """The text of a payload."""
    return f"{own}\n{json.dumps(folded)}"


def own_text(payload: bytes) -> bytes:
    """Of an opened payload: the JSON of the row's own branch."""
    return payload.partition(b"\n")[0]


def folded_in(payload: bytes) -> list[Folded]:
    """A page of a crawl that is opened again has `finished` branches too, but none of these."""
    return [Folded(*stored) for stored in json.loads(payload.partition(b"\n")[2] or "[]")]
