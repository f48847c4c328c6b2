"""The offers for a selection after "Point again": each gives the step or field that was aimed at another element."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pagemodel.errors import UsageError
from pagemodel.model import steps
from pagemodel.page.document import Element
from pagemodel.page.tables import read_table
from pagemodel.selectors.tree import closest, ids, upwards
from pagemodel.studio.editor._edits import Edit
from pagemodel.studio.editor._offers import Offer, Values
from pagemodel.studio.editor._preview import Aim
from pagemodel.studio.editor._selection import Picked
from pagemodel.studio.editor._way import written_sequence
from pagemodel.suggest.clicks import items_of
from pagemodel.suggest.page import list_steps

_WAYS_ON = ("next", "more", "scroll", "url", "request", "start", "step", "cursor", "while")
_OF_PAGERS = {"next": "Use as the link to the next page", "more": "Use as the button for more"}


def aimed_offers(aim: Aim, picked: Picked, offers: list[Offer]) -> Iterator[Offer]:
    """`offers` are those of the selection at the place just before the step."""
    if aim.step.turns_pages:
        yield from (_in_place_of_pager(offer) for offer in offers if offer.action in _OF_PAGERS)
        return
    mending = [offer for offer in offers if offer.action == "mend"]
    if aim.field and isinstance(aim.step, steps.Table):
        yield _column_offer(aim.field, picked.element)
    elif aim.field:
        yield from mending
    elif isinstance(aim.step, steps.Each | steps.Table):
        yield Offer("relist", "Use as the list, with new fields", lambda edit, _: _replace_list(edit, picked))
        yield from (replace(offer, label="Use as the list, and keep the fields") for offer in mending)
    else:
        yield from (replace(offer, label="Use for this step") for offer in mending)


def _sequence_of(edit: Edit) -> list[Any]:
    return written_sequence(edit.data, edit.place[:-1])


def _in_place_of_pager(offer: Offer) -> Offer:
    """The old pager's other keys stay."""

    def write(edit: Edit, values: Values) -> None:
        *above, position = edit.place
        old = _sequence_of(edit)[position]
        keys = old | (old.pop(steps.Paginate.command) or {})
        _sequence_of(edit)[position] = {steps.Paginate.command: {}}
        edit.place = (*above, position + 1)
        offer.write(edit, values)
        kept = {key: value for key, value in keys.items() if key not in (*_WAYS_ON, steps.Paginate.command)}
        _sequence_of(edit)[position][steps.Paginate.command] |= kept

    return replace(offer, label=_OF_PAGERS[offer.action], write=write)


def _replace_list(edit: Edit, picked: Picked) -> None:
    sequence = _sequence_of(edit)
    position = edit.place[-1]
    del sequence[position]
    while position < len(sequence) and steps.Extract.command in sequence[position]:
        del sequence[position]
    edit.add(*list_steps(picked.document, items_of(picked.document, picked.selection)))


def _column_offer(name: str, element: Element) -> Offer:
    def write(edit: Edit, _: Values) -> None:
        step = _sequence_of(edit)[edit.place[-1]]
        columns = step.get("columns") or step[steps.Table.command]["columns"]
        heading = _heading_above(element)
        if isinstance(columns[name], dict):
            columns[name]["heading"] = heading
        else:
            columns[name] = heading

    return Offer("mend", f"Use for {name}", write)


def _heading_above(element: Element) -> str:
    holders = ids(upwards(element.node))
    if table := closest(element.node, "table"):
        grid = read_table(Element(element.document, table))
        for row in grid.rows.values():
            for heading, cell in zip(grid.headings, row.cells, strict=True):
                if cell is not None and cell.mem_id in holders:
                    return heading
    raise UsageError("That is not a value in the table. Click a cell below the column's heading.")
