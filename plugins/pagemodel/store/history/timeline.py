"""Works out when a key was in its table, and with which value, from the sightings of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

NEVER = datetime.max.replace(tzinfo=UTC)


class Calendar(NamedTuple):
    """An input's moments, each list in order."""

    runs: Sequence[datetime]
    drops: Sequence[datetime]  # runs of the model that no longer had this input
    releases: Sequence[datetime]  # those, and its complete runs
    unsteady: Sequence[datetime]  # runs that were complete but for a list that moved; it takes two to release a key


class Sighting(NamedTuple):
    """Every run of an input from `since` up to, but not including, `until` found the key."""

    calendar: Calendar
    since: datetime
    until: datetime

    def includes(self, moment: datetime) -> bool:
        return self.since <= moment < self.until and _from(self.calendar.runs, moment) == moment

    @property
    def last(self) -> datetime:
        return self.calendar.runs[bisect_left(self.calendar.runs, self.until) - 1]

    def holds(self) -> Iterator[tuple[datetime, datetime]]:
        """The periods in which the input held the key on the strength of this sighting."""
        second_miss = _after(self.calendar.unsteady, _from(self.calendar.unsteady, self.until))
        released = min(_from(self.calendar.releases, self.until), second_miss)
        start = self.since
        while start < self.until:
            end = min(_after(self.calendar.drops, start), released)
            yield start, end
            start = _from(self.calendar.runs, end)


def _from(moments: Sequence[datetime], moment: datetime) -> datetime:
    return moments[at] if (at := bisect_left(moments, moment)) < len(moments) else NEVER


def _after(moments: Sequence[datetime], moment: datetime) -> datetime:
    return moments[at] if (at := bisect_right(moments, moment)) < len(moments) else NEVER


def timeline(
    sightings: Sequence[Sighting], known: Mapping[datetime, int | None], moment: datetime, found: int | None
) -> list[tuple[datetime, int | None]]:
    """Each moment at which the key's value changes, with that value; None is a removal.

    `known` is the timeline without the run at `moment`, and so has the value that any other run found. This one
    found `found`. Equal values have equal numbers.
    """
    periods = [period for sighting in sightings for period in sighting.holds()]
    next_sightings = (_after(sighting.calendar.runs, moment) for sighting in sightings if sighting.until > moment)
    candidates = {moment, *known, *next_sightings, *(edge for period in periods for edge in period)} - {NEVER}
    steps: list[tuple[datetime, int | None]] = []
    value: int | None = None
    known_value: int | None = None
    for now in sorted(candidates):
        before, known_value = value, known.get(now, known_value)
        if any(sighting.includes(now) for sighting in sightings):
            value = found if now == moment else known_value
        elif not any(start <= now < end for start, end in periods):
            value = None
        if value != before:
            steps.append((now, value))
    return steps
