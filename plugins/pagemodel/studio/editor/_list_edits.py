"""Writes what the user says about a list by pointing: how it goes on, how long it is, and when it is empty."""

from pagemodel.errors import UsageError
from pagemodel.model import steps
from pagemodel.model.lines import inclusion_of
from pagemodel.model.step import ListStep
from pagemodel.page.document import Element
from pagemodel.selectors.tree import common_ancestor
from pagemodel.studio.editor._edits import Edit
from pagemodel.studio.editor._pointed import Pointed
from pagemodel.studio.editor._way import Leg
from pagemodel.suggest.clicks import exactly, written
from pagemodel.suggest.control_uses import ControlUse, use_of
from pagemodel.suggest.statements import no_results_selector, total_of


def add_next(pointed: Pointed, edit: Edit) -> None:
    if use_of(pointed.element) is ControlUse.OTHER_PAGE and not pointed.picked.typed:
        raise UsageError("This would skip pages. Click Next, or else the number just after that of the current page.")
    edit.add_pager({"next": pointed.control_on_page()})


def add_more(pointed: Pointed, edit: Edit) -> None:
    edit.add_pager({"more": pointed.control_on_page()})


def add_scrolling(pointed: Pointed, edit: Edit) -> None:
    """It names what holds the items. A run scrolls that, or the nearest thing around it that scrolls."""
    items = pointed.items if pointed.item else pointed.selection.elements
    holder = Element(items[0].document, common_ancestor([item.node for item in items]))
    edit.add_pager({"scroll": exactly(pointed.document, [holder]).selector.text})


def pager_of(pointed: Pointed) -> Leg | None:
    """The draft's own `paginate` that has led to this page."""
    for leg in reversed(pointed.shown.walk.made_legs):
        if leg.step.turns_pages and not inclusion_of(leg.step.line):
            return leg
        if leg.step.opens_page:
            break
    return None


def add_total(pointed: Pointed, edit: Edit) -> None:
    pager = pager_of(pointed)
    if pager is None:
        raise UsageError("First click what leads to more items, such as Next. Then click the total again.")
    total = total_of(pointed.document, pointed.element, pointed.further_pages)
    edit.keys_of(pager.path, steps.Paginate.command)["total"] = total.spec
    edit.remark = f"The page states {total.number:,} items. A run that finds fewer than it states will fail."


def list_without_items(pointed: Pointed) -> Leg | None:
    """The draft's own list step, if it has failed on this page."""
    aim = pointed.shown.aim
    leg = pointed.shown.walk.next_leg
    if aim is None or aim.is_asked or leg is None or leg.picks or pointed.within:
        return None
    if isinstance(leg.step, ListStep) and not inclusion_of(leg.step.line):
        return leg
    return None


def add_no_results(pointed: Pointed, edit: Edit) -> None:
    failed = list_without_items(pointed)
    assert failed is not None
    selector = pointed.typed_selector or no_results_selector(pointed.scope, pointed.element, _typed_texts(pointed))
    edit.keys_of(failed.path, failed.step.command)["empty"] = written(selector)
    edit.stay()
    edit.remark = "Where a page shows these words, a run accepts a list without items."


def _typed_texts(pointed: Pointed) -> list[str]:
    """What the draft may have searched for."""
    filled = [leg.step.value for leg in pointed.shown.walk.made_legs if isinstance(leg.step, steps.Fill)]
    values = list(pointed.shown.branch.variables.values())
    columns = [column for row in values if isinstance(row, dict) for column in row.values()]
    return [text for text in (*filled, *values, *columns) if isinstance(text, str)]
