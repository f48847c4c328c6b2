"""Changes a draft's data at the place that is shown."""

from itertools import pairwise
from typing import Any

from pagemodel.model.locators import LOCATOR_KEYS
from pagemodel.model.shape import listed
from pagemodel.model.step import ListStep, Step
from pagemodel.model.use import written_shapes
from pagemodel.studio.editor._draft import plain_data
from pagemodel.studio.editor._preview import Shown
from pagemodel.studio.editor._way import Path, own_part, place_after, written_sequence

Written = dict[str, Any]  # a step as plain data
LOCATORS = {key.removesuffix("_path") for key in LOCATOR_KEYS}


def with_keys(locator: Any, **keys: Any) -> Any:
    """A locator or field as it is written, with those of the keys that have a value. `in` is spelled `in_`."""
    keys = {key.rstrip("_"): value for key, value in keys.items() if value is not None}
    if not keys:
        return locator
    if isinstance(locator, str):
        return {"css": locator} | keys
    return locator | keys


def relocated(spec: Any, locator: Any) -> Any:
    """The same options, for another locator."""
    if not isinstance(spec, dict):
        return locator
    return with_keys(locator, **{key: value for key, value in spec.items() if key not in LOCATORS})


def _shape_of(step: Written | str) -> type[Step]:
    """For a step of a valid draft."""
    keys = [step] if isinstance(step, str) else step
    shapes = written_shapes()
    return next(shapes[key] for key in keys if key in shapes)


def _start_of_last_list(done: list[Any]) -> int:
    """Where the steps begin that list this page's items and only read them; the end, if there are none."""
    for position in reversed(range(len(done))):
        shape = _shape_of(done[position])
        if issubclass(shape, ListStep) and shape.only_reads:
            return position
        if not (shape.only_reads and shape.passes_page_on):
            break
    return len(done)


def _gives_records(step: Step) -> bool:
    return bool(step.forks or step.emits or step.field_specs or step.inner_steps)


def _without_values(sequence: list[Any]) -> list[Any]:
    """The steps, but for the texts that they type."""
    return [step["fill"] | {"value": ""} if _types(step) else step for step in sequence]


def _types(step: Any) -> bool:
    return isinstance(step, dict) and isinstance(step.get("fill"), dict)


class Edit:
    """One change to a draft, and the place to show after it."""

    def __init__(self, text: str, file: str, shown: Shown) -> None:
        self.data = plain_data(text, file)
        self._shown = shown
        # Steps that could not run stay after the new ones.
        self.place: Path = shown.walk.stuck_at or shown.place
        if own_part(self.place) != self.place:  # nothing can go between the steps of a shared file
            self.place = place_after(self.place)

    @property
    def _sequence(self) -> list[Any]:
        return written_sequence(self.data, self.place[:-1])

    @property
    def _done(self) -> list[Any]:
        return self._sequence[: self.place[-1]]

    def _insert(self, position: int, new: list[Written]) -> None:
        self.place = (*self.place[:-1], len(self._done) + len(new))
        self._sequence[position:position] = new

    def add(self, *new: Written) -> None:
        self._insert(len(self._done), list(new))

    def add_fields(self, fields: dict[str, Any]) -> None:
        last = self._done[-1] if self._done else None
        if isinstance(last, dict) and list(last) == ["extract"]:
            last["extract"] |= fields
        else:
            self.add({"extract": fields})

    def add_pager(self, how: dict[str, Any]) -> None:
        """It goes before the steps that read this page's list, whichever the user pointed at first."""
        done = self._done
        position = _start_of_last_list(done)
        if position and "paginate" in done[position - 1]:
            done[position - 1]["paginate"] = how
        else:
            self._insert(position, [{"paginate": how}])

    def add_login(self, new: list[Written], url: str, sign: Any) -> None:
        """It goes into `setup`, with the steps that led to the form. `sign` locates what only a stranger is shown."""
        way = [leg.step for leg in self._shown.walk.legs if leg.path[0] == "steps"]
        setup = self.data.get("setup") or []
        if _without_values(setup[-len(new) :]) == _without_values(new):
            setup[-len(new) :] = new  # a login that failed is corrected, and not tried first in every run
        elif self.place[0] == "setup":
            self.add(*new)
        elif any(map(_gives_records, way)):
            written_sequence(self.data, ("setup",)).extend([{"goto": url.replace("${", "$%7B")}, *new])
        else:
            written_sequence(self.data, ("setup",)).extend([*self._done, *new])
            del self._sequence[: self.place[-1]]
            self.place = ("steps", 0)
        self.data.setdefault("logged_out", sign)

    def mend(self, keys: tuple[str, ...], locator: Any) -> None:
        """Give the step that failed another locator, at these keys under it. Its options stay."""
        step = holder = self._sequence[self.place[-1]]
        for key, inner in pairwise(keys):
            is_under_key = isinstance(holder[key], dict) and inner in holder[key]
            holder = holder[key] if is_under_key else step
        old = holder[keys[-1]]
        if len(keys) == 1:  # its locator may stand beside the command
            for key in step.keys() & LOCATORS:
                del step[key]
        holder[keys[-1]] = relocated(old, locator)
        self.place = self._shown.place

    def add_way_back(self, each: Path, locator: Any) -> None:
        """Give the `each` at that path its `back`."""
        step = written_sequence(self.data, each[:-1])[each[-1]]
        if len(step) > 1:  # its keys stand beside the command
            step["back"] = locator
        else:
            step["each"] = with_keys(step["each"], back=locator)

    def add_dismissal(self, locator: Any) -> None:
        known = self.data.get("dismiss") or []
        self.data["dismiss"] = [*listed(known), locator]

    def answer(self) -> dict[str, Any]:
        return {"data": self.data, "part": self.place[0], "at": self.place[1:]}
