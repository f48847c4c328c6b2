"""Gives a step or a field that has failed, or that the user points at again, the selection's selector."""

from pagemodel.model import steps
from pagemodel.model.fields import FieldSpec
from pagemodel.model.lines import inclusion_of
from pagemodel.model.locators import Locator, Selector
from pagemodel.selectors.spelling import is_literal
from pagemodel.studio.editor._edits import Edit
from pagemodel.studio.editor._pointed import Pointed
from pagemodel.studio.editor._preview import Aim
from pagemodel.suggest.clicks import alone, written
from pagemodel.suggest.fields import corrected_selector, field_selector


def can_mend(pointed: Pointed, aim: Aim) -> bool:
    step = aim.step
    if pointed.within or inclusion_of(step.line):
        return False
    if aim.field:
        return aim.field in step.field_specs
    if not isinstance(step, Locator):
        return False
    if step.forks and step.opens_page:
        return pointed.links is not None
    # A table's locator is for what holds the items.
    return not (step.forks and (step.sets_fields or step.sets_unknown_fields))


def mend(pointed: Pointed, edit: Edit) -> None:
    aim = pointed.shown.aim
    assert aim is not None
    if aim.field:
        selector = pointed.typed_selector or _for_field(pointed, aim.step.field_specs[aim.field])
    else:
        selector = pointed.typed_selector or _for_step(pointed, aim.step)
    edit.mend(aim.step.command, aim.field, written(selector))


def _for_field(pointed: Pointed, spec: FieldSpec) -> Selector:
    if spec.all:
        return pointed.lasting(pointed.selection).selector
    if spec.written is None or not is_literal(spec.written.text):
        return field_selector(pointed.scope, pointed.element, pointed.others)
    return corrected_selector(pointed.scope, pointed.element, pointed.others, spec.written)


def _for_step(pointed: Pointed, step: steps.Step) -> Selector:
    if not step.forks:
        return alone(pointed.scope, pointed.element)
    if step.opens_page and pointed.links:
        return pointed.lasting(pointed.links).selector
    return pointed.as_items().selector
