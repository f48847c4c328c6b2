"""Changes a draft's data at the place that is shown."""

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
_OF_ANY_PAGER = ("total", "empty", "max_pages", "until", "partial")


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
        self.remark = ""  # what to tell the user, where the steps do not show what has changed
        self.has_new_pager = False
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

    def add_after(self, path: Path, *new: Written) -> None:
        """After a step on the way to the place."""
        *above, position = path
        written_sequence(self.data, tuple(above))[position + 1 : position + 1] = new
        depth = len(above)
        self.place = (*above, self.place[depth] + len(new), *self.place[depth + 1 :])

    def stay(self) -> None:
        """Show the same place again, even if it lies after a step that has failed."""
        self.place = self._shown.place

    def keys_of(self, path: Path, command: str) -> dict[str, Any]:
        """The mapping that holds a step's keys, under its command or beside it."""
        step: Written = written_sequence(self.data, path[:-1])[path[-1]]
        if not isinstance(step[command], dict):
            if len(step) > 1:
                return step
            step[command] = {"css": step[command]}
        keys: dict[str, Any] = step[command]
        return keys

    def relocate(self, path: Path, command: str, locator: Any) -> None:
        """Give a step another locator. Its options stay."""
        step = written_sequence(self.data, path[:-1])[path[-1]]
        for key in step.keys() & LOCATORS:  # its locator may stand beside the command
            del step[key]
        step[command] = relocated(step[command], locator)

    def relocate_field(self, path: Path, command: str, field: str, locator: Any) -> None:
        step = written_sequence(self.data, path[:-1])[path[-1]]
        fields = step[command] if field in (step[command] or ()) else step
        fields[field] = relocated(fields[field], locator)

    def add_fields(self, fields: dict[str, Any]) -> None:
        last = self._done[-1] if self._done else None
        if isinstance(last, dict) and list(last) == ["extract"]:
            last["extract"] |= fields
        else:
            self.add({"extract": fields})

    def add_column(self, table: Path, name: str, spec: Any) -> None:
        step = written_sequence(self.data, table[:-1])[table[-1]]
        columns = step.get("columns") or step["table"]["columns"]
        columns[name] = spec

    def add_pager(self, how: dict[str, Any]) -> None:
        """It goes before the steps that read this page's list, whichever the user pointed at first."""
        self.has_new_pager = True
        done = self._done
        position = _start_of_last_list(done)
        if position and "paginate" in done[position - 1]:
            old = done[position - 1]["paginate"] or {}
            done[position - 1]["paginate"] = how | {key: old[key] for key in _OF_ANY_PAGER if key in old}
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

    def mend(self, command: str, field: str | None, locator: Any) -> None:
        """Give the step at the place, or one of its fields, another locator."""
        if field is None:
            self.relocate(self.place, command, locator)
        else:
            self.relocate_field(self.place, command, field, locator)
        self.stay()

    def add_way_back(self, each: Path, locator: Any) -> None:
        self.keys_of(each, "each")["back"] = locator

    def add_dismissal(self, locator: Any) -> None:
        known = self.data.get("dismiss") or []
        self.data["dismiss"] = [*listed(known), locator]

    def answer(self) -> dict[str, Any]:
        return {
            "data": self.data,
            "part": self.place[0],
            "at": self.place[1:],
            "remark": self.remark,
            "has_new_pager": self.has_new_pager,
        }
