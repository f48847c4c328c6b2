"""Writes what reads a selection into records: a list, a table, a field, or items to leave out."""

from pagemodel.errors import UsageError
from pagemodel.model import steps
from pagemodel.model.locators import Selector
from pagemodel.selectors.frames import entrance
from pagemodel.selectors.spelling import is_literal
from pagemodel.selectors.tree import element_ids, ids, upwards
from pagemodel.studio.editor._cautions import about_left_out
from pagemodel.studio.editor._edits import Edit, Written, relocated, with_keys
from pagemodel.studio.editor._opened_item import opened_item
from pagemodel.studio.editor._pointed import Pointed
from pagemodel.studio.editor._selection import is_among
from pagemodel.suggest.clicks import Selection, alone, items_of, without, written
from pagemodel.suggest.fields import Spec, guess_field, guess_list_field
from pagemodel.suggest.going_back import back_control
from pagemodel.suggest.lasting import most_usual
from pagemodel.suggest.pointed_tables import Column, column_at, steps_for_all_fields


def add_list(pointed: Pointed, edit: Edit) -> None:
    """With the selected value as its first field, or with all fields if whole items are selected."""
    items = pointed.as_items()
    if is_among(pointed.element, items.elements):
        add_whole_list(pointed, edit, items)
    else:
        _add_steps(pointed, edit, _as_table(pointed, items) or _as_each(pointed, items))


def add_whole_list(pointed: Pointed, edit: Edit, items: Selection) -> None:
    new = steps_for_all_fields(items, pointed.document, pointed.shown.further)
    _add_steps(pointed, edit, new)
    if "url" in new[-1].get("extract", ()):
        edit.remark = "The field url has the link of each. If you do not need it, remove it with ✕."


def _add_steps(pointed: Pointed, edit: Edit, new: list[Written]) -> None:
    [(command, locator)] = new[0].items()
    edit.add({command: with_keys(locator, in_=pointed.within)}, *new[1:])


def _as_each(pointed: Pointed, items: Selection) -> list[Written]:
    holders = ids(upwards(entrance(items.elements[0].document.root, pointed.element).node))
    item = next((item for item in items.elements if item.node.mem_id in holders), None)
    if item is None:
        raise UsageError("These elements are not parts of one list. Select them again, with fewer examples.")
    others = [*items.elements, *pointed.matches_elsewhere(items.selector)]
    name, spec = guess_field(item, pointed.element, others, pointed.taken)
    return [{"each": written(items.selector)}, {"extract": {name: spec}}]


def _as_table(pointed: Pointed, items: Selection) -> list[Written]:
    """A heading still finds its column when the columns have moved. Empty unless the items are a table's rows."""
    column = _column(pointed)
    if column is None or pointed.item:
        return []
    rows = items_of(pointed.scope, pointed.selection)
    whole = rows.left_out.whole if rows.left_out else items
    conditions = _conditions(rows)
    if element_ids(row for row in whole.elements if row.visible) != column.grid.rows.keys() or conditions is None:
        return []
    table = {"css": column.table.selector.text, "columns": {column.name: column.spec}}
    return [{"table": table}, *conditions]


def _conditions(rows: Selection) -> list[Written] | None:
    """The steps that pass over the rows that were left out. None if one of those has no sign."""
    if rows.left_out is None:
        return []
    if rows.left_out.is_by_position:
        return None
    return [{"when": {"absent": sign.on_current_element}} for sign in rows.left_out.signs]


def _column(pointed: Pointed) -> Column | None:
    if pointed.picked.typed:
        return None
    return column_at(pointed.document, pointed.element, pointed.shown.further, pointed.taken)


def add_field(pointed: Pointed, edit: Edit) -> None:
    own = pointed.own_list
    if own and isinstance(own.step, steps.Table) and own.step.columns and (column := _column(pointed)):
        edit.add_column(own.path, column.name, column.spec)
        return
    name, spec = guess_field(pointed.scope, pointed.element, pointed.others, pointed.taken)
    if pointed.typed_selector:
        spec = relocated(spec, written(pointed.typed_selector))
    _add_field(pointed, edit, name, spec)


def add_list_field(pointed: Pointed, edit: Edit) -> None:
    selection = pointed.lasting(pointed.selection)
    name, spec = guess_list_field(pointed.scope, pointed.element, selection.selector, pointed.others, pointed.taken)
    _add_field(pointed, edit, name, spec)


def _add_field(pointed: Pointed, edit: Edit, name: str, spec: Spec) -> None:
    walk = pointed.shown.walk
    # A page of its own is known by its URL, which is also the natural key.
    is_first = bool(walk.legs) and walk.legs[-1].step.forks and walk.legs[-1].step.opens_page
    if is_first and "url" not in (name, *pointed.taken):
        edit.add_fields({"url": {"get": "url"}})
    edit.add_fields({name: with_keys(spec, in_=pointed.within)})
    opened = opened_item(walk)
    if opened and opened.needs_way_back and (control := back_control(pointed.document, opened.listing)):
        edit.add_way_back(opened.each.path, written(alone(pointed.document, control)))


def leave_out(pointed: Pointed, edit: Edit) -> None:
    """Takes the clicked items out of the draft's list, and all that are marked as they are."""
    own = pointed.own_list
    assert own is not None
    if isinstance(own.step, steps.Table):
        narrower = _narrower(pointed, Selector("css", "tr"))
        if (conditions := _conditions(narrower)) is None:
            raise UsageError("Nothing but its position tells this row from the others, so it cannot be left out.")
        edit.add_after(own.path, *conditions)
    else:
        narrower = _narrower(pointed, _css_of(own.step))
        edit.relocate(own.path, own.step.command, narrower.selector.text)
    edit.remark = " ".join(about_left_out(narrower))


def _narrower(pointed: Pointed, selector: Selector) -> Selection:
    assert pointed.item is not None
    unwanted = pointed.unwanted_items or [pointed.item]
    others = [item for item in pointed.items if not is_among(item, unwanted)]
    if not others:
        raise UsageError("That would leave out every item.")
    return without(pointed.around_items, Selection(selector, pointed.items), [most_usual(others)], unwanted)


def _css_of(step: steps.Step) -> Selector:
    if not isinstance(step, steps.Each) or step.css is None or ">>>" in step.css or not is_literal(step.css):
        raise UsageError("This list cannot be changed from here. Choose Point again on its step, and select it anew.")
    return Selector("css", step.css)
