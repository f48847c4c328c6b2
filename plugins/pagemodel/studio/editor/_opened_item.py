"""The item of a list that a draft has clicked on the way to the place that is shown."""

from typing import NamedTuple

from pagemodel.model import steps
from pagemodel.model.lines import inclusion_of
from pagemodel.page.document import Document
from pagemodel.studio.editor._walker import Walk
from pagemodel.studio.editor._way import Leg


class OpenedItem(NamedTuple):
    """An item that was clicked, and the list that it came from."""

    each: Leg
    listing: Document
    needs_way_back: bool  # it has just opened in place, with no entry in the history, and `each` has no `back`


def opened_item(walk: Walk) -> OpenedItem | None:
    """None unless a click follows an `each` of the draft's own."""
    legs = walk.legs[: len(walk.stops) - 1]
    has_clicked = False
    for position in reversed(range(len(legs))):
        step = legs[position].step
        if step.opens_page:
            return None
        has_clicked |= isinstance(step, steps.Click)
        if has_clicked and isinstance(step, steps.Each):
            stop = walk.stops[position + 1]
            now = walk.last.view
            if inclusion_of(step.line) or not (stop and stop.view and now):
                return None
            is_in_place = now.loaded_from is None and now.history <= stop.view.history
            is_new = step.back is None and isinstance(legs[-1].step, steps.Click)
            return OpenedItem(legs[position], stop.view.document, needs_way_back=is_in_place and is_new)
    return None
