"""A field's values on the page in view, before and after the keys that clean them."""

from collections.abc import Mapping
from itertools import islice, takewhile
from typing import Any

from pagemodel.errors import UsageError
from pagemodel.model import Model, steps
from pagemodel.model.fields import Typed
from pagemodel.studio.editor._preview import MOST_RECORDS, Shown
from pagemodel.studio.editor._reading import Harvest, read_from, without_waiting
from pagemodel.studio.editor._walker import Walker
from pagemodel.studio.editor._way import every_step


async def before_and_after(walker: Walker, shown: Shown, changed: Model, name: str) -> list[dict[str, Any]]:
    """A row per item. `changed` is the draft with the field as it is being typed, in the step before the place."""
    part, *above, count = shown.place
    path = (part, *above, count - 1)
    step = dict(every_step(getattr(changed, part), (part,))).get(path)
    if step is None or name not in _specs_of(step):
        raise UsageError(f"The step has no field {name}.")
    walk = shown.walk.before(path)
    if walk.next_leg:
        raise UsageError("An earlier step fails, so there are no values to show.")
    start, reading = walk.last_reading()

    async def read(spec: Typed) -> Harvest:
        probe = without_waiting(_up_to(step, name, spec))
        return await read_from(walker, start, [*reading, probe], until=shown.walk.last)

    spec = _specs_of(step)[name]
    plain = {record.order: record.data for record in (await read(_uncleaned(spec))).records}
    cleaned = await read(spec)
    results = {record.order: {"after": record.data[name]} for record in cleaned.records}
    results |= {order: {"problem": failure.cause} for order, failure in cleaned.failures.items()}
    rows = ({"before": _source_in(plain.get(order, {}), name, spec)} | results[order] for order in sorted(results))
    return list(islice(rows, MOST_RECORDS))


def _specs_of(step: steps.Step) -> Mapping[str, Typed]:
    if isinstance(step, steps.Table):
        return step.columns or {}
    return step.field_specs


def _up_to(step: steps.Step, name: str, spec: Typed) -> steps.Step:
    """The step with this spec for the field, and without the later fields, which might fail."""
    earlier = dict(takewhile(lambda entry: entry[0] != name, _specs_of(step).items()))
    key = "columns" if isinstance(step, steps.Table) else "fields"
    return step.model_copy(update={key: earlier | {name: spec}})


def _uncleaned(spec: Typed) -> Typed:
    """It reads the same, and keeps that as it is."""
    cleaning = Typed.model_fields.keys() - {"compute"}
    reading = {key: getattr(spec, key) for key in spec.model_fields_set - cleaning}
    return spec.model_construct(**reading, optional=True)


def _source_in(record: dict[str, Any], name: str, spec: Typed) -> Any:
    if spec.compute is None:
        return record.get(name)
    return ", ".join(f"{used} = {record[used]}" for used in spec.computed_from if used in record)
