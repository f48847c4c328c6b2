"""Tries the selectors that were chosen on one page on the further ones, once a new pager leads to those."""

import re
from collections.abc import Sequence

from pagemodel.model import steps
from pagemodel.model.fields import FieldSpec
from pagemodel.model.lines import inclusion_of
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.selectors.matches import elements, first_match
from pagemodel.selectors.spelling import css_selector
from pagemodel.selectors.tree import element_ids
from pagemodel.studio.editor._cautions import can_be_tried
from pagemodel.studio.editor._edits import Edit
from pagemodel.studio.editor._pointed import scopes_at
from pagemodel.studio.editor._preview import Shown
from pagemodel.suggest.clicks import Selection, written
from pagemodel.suggest.fields import field_selector
from pagemodel.suggest.lasting import lasting

_LEAVING_OUT = re.compile(r"(?P<whole>[^,]*?\S)(?P<conditions>:(?:not|has)\([^,]*\))")


def refit(shown: Shown, edit: Edit) -> bool:
    """Whether a selector was replaced. The new one reads the same on this page, and the further ones better."""
    view = shown.walk.last.view
    if view is None or not shown.further:
        return False
    lists: dict[Selector, Selector] = {}
    changed = []
    for leg, before in shown.walk.legs_on_last_page():
        step = leg.step
        if inclusion_of(step.line):
            continue
        place = tuple(pick._replace(selector=lists.get(pick.selector, pick.selector)) for pick in before.branch.scope)
        own = scopes_at(place, [view.document])
        further = scopes_at(place, shown.further)
        if isinstance(step, steps.Each) and step.written and step.within is None and can_be_tried(step):
            if new := _for_list(step.written, own, further):
                lists[step.written] = new
                edit.relocate(leg.path, step.command, written(new))
                changed.append("the list")
        elif isinstance(step, steps.Extract):
            for name, spec in step.field_specs.items():
                if new := _for_field(spec, own, further):
                    edit.relocate_field(leg.path, step.command, name, written(new))
                    changed.append(name)
    edit.stay()
    edit.remark = f"Corrected, to read the further pages too: {', '.join(changed)}. Undo takes that back."
    return bool(changed)


def _for_list(old: Selector, own: Sequence[Element], further: Sequence[Element]) -> Selector | None:
    """What it leaves out stays out."""
    scope = next((scope for scope in own if elements(scope, old)), None)
    if scope is None or old.kind != "css":
        return None
    whole = old
    conditions = ""
    if parts := _LEAVING_OUT.fullmatch(old.text):
        whole = css_selector(parts["whole"])
        conditions = parts["conditions"]
    best = lasting(scope, Selection(whole, elements(scope, whole)), further).selector
    if best == whole or (conditions and "," in best.text):
        return None
    new = css_selector(best.text + conditions)
    is_the_same_here = all(element_ids(elements(one, new)) == element_ids(elements(one, old)) for one in own)
    return new if is_the_same_here else None


def _for_field(spec: FieldSpec, own: Sequence[Element], further: Sequence[Element]) -> Selector | None:
    old = spec.written
    if old is None or old.kind != "css" or spec.within or not can_be_tried(spec):
        return None
    if "," in old.text:  # it has been taught several places, and one page cannot show them all
        return None
    if spec.all:
        return _for_list(old, own, further)
    item = next((item for item in own if elements(item, old)), None)
    if item is None:
        return None
    new = field_selector(item, elements(item, old)[0], [*own, *further], only_css=True)
    if _read(new, own) != _read(old, own) or _read(new, further) == _read(old, further):
        return None
    return new


def _read(selector: Selector, items: Sequence[Element]) -> list[int | None]:
    found = (first_match(item, selector) for item in items)
    return [match.node.mem_id if isinstance(match, Element) else None for match in found]
