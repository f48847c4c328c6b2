"""Whether the `step` of an API's offsets fits its pages. An API may give fewer items than were asked for, or more."""

from pagemodel.crawl.lists.tally import Tally
from pagemodel.model import steps

REPAIR = "Set `step` to the size of the API's pages"


def _goes_by_offsets(step: steps.Paginate) -> bool:
    return step.request is not None and step.is_numbered and step.step > 0


def gap_after(step: steps.Paginate, tally: Tally) -> str | None:
    """Why the next offset steps over items, given that any follow the last page."""
    size = len(tally.last_keys)
    if _goes_by_offsets(step) and 0 < size < step.step:
        return f"an answer had {size:,} items though more followed, and `step` is {step.step:,}"
    return None


def overlap_with(step: steps.Paginate, tally: Tally, keys: list[str]) -> str | None:
    """Why a page with these keys begins inside the last one. A single item may just have slipped."""
    again = tally.last_keys[step.step :]
    if _goes_by_offsets(step) and len(again) > 1 and all(again) and keys[: len(again)] == again:
        return f"an answer repeated {len(again):,} of the {len(tally.last_keys):,} items before it"
    return None
