"""A model's lists, address and schedule, for someone who has not read its file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from cron_descriptor import FormatError, Options, get_description

from pagemodel.model import Model, steps
from pagemodel.model.step import ListStep, Step

_MOST_FIELDS = 4
_WEB_ADDRESS = re.compile(r"(?P<scheme>https?://)(?:[^/?#]*@)?(?P<host>[^/?#]+)(?P<rest>.*)", re.IGNORECASE)
_PRESETS = {"@once": "Once", "@continuous": "Again as soon as a run ends"}
_CRON_OF_PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
}


@dataclass
class ModelList:
    """One list of a model: a `paginate` with the array command after it, or an array command alone."""

    step: Step
    items: Step | None  # the step that lists its items
    place: str | None
    fields: dict[str, str] = field(default_factory=dict)  # that are read before the next list

    @property
    def title(self) -> str:
        words = ["The table" if isinstance(self.items, steps.Table) else "The list"]
        if isinstance(self.items, steps.Follow):
            words.append("of links")
        if self.place:
            words.append(f"on {self.place}")
        title = " ".join(words)
        if not self.fields:
            return title
        more = ", …" if len(self.fields) > _MOST_FIELDS else ""
        return f"{title} ({', '.join(list(self.fields)[:_MOST_FIELDS])}{more})"


def lists_of(model: Model) -> list[ModelList]:
    return list(_lists_in(model.steps, current=None, place=None))


def _lists_in(sequence: Sequence[Step], *, current: ModelList | None, place: str | None) -> Iterator[ModelList]:
    """The first array command after a `paginate` only lists that one's items, and is no list of its own."""
    for step in sequence:
        if step.turns_pages:
            current = ModelList(step, items=None, place=_place_after(step, place) if step.opened_url else place)
            yield current
            continue
        if step.offers_choices and not step.ways:
            if current and current.items is None:
                current.items = step
            elif isinstance(step, ListStep):
                current = ModelList(step, items=step, place=place)
                yield current
        if current:
            current.fields.update(step.sets_fields)
        place = _place_after(step, place)
        for way in step.ways:
            # Each way may list a pager's items, so each gets a copy. The copies share their fields.
            yield from _lists_in(way, current=current and replace(current), place=place)
        yield from _lists_in(step.inner_steps, current=None, place=place)


def _place_after(step: Step, before: str | None) -> str | None:
    if step.opened_url:
        address = _plain_address(step.opened_url)
        return address and address.partition("://")[2].removesuffix("/")
    if step.opens_page:
        return "each opened page"
    return before


def address_of(model: Model) -> str | None:
    """Where it starts, if its file says so."""
    urls = [step.opened_url for step in (*model.steps, *model.setup) if step.opened_url]
    if not urls:
        return None
    if urls[0] == "${input}" and model.input and isinstance(model.input[0], str):
        return _plain_address(model.input[0])
    return _plain_address(urls[0])


def _plain_address(template: str) -> str | None:
    """Without a password. Of one with variables only the site is left."""
    parts = _WEB_ADDRESS.fullmatch(template)
    if parts is None or "${" in parts["host"]:
        return None
    rest = "/" if "${" in parts["rest"] else parts["rest"]
    return f"{parts['scheme']}{parts['host']}{rest}"


def spelled_out(schedule: str, timezone: str) -> str:
    """Cron or a preset, in words."""
    if schedule in _PRESETS:
        return _PRESETS[schedule]
    cron = _CRON_OF_PRESETS.get(schedule, schedule)
    options = Options(locale_code="en_US", use_24hour_time_format=True)
    options.verbose = "*" not in "".join(cron.split()[:2])  # adds "every day", which only a time of day needs
    try:
        return f"{get_description(cron, options)} ({timezone})"
    except FormatError:
        return f"{cron} ({timezone})"
