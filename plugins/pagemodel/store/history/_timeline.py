"""Works out when a key was in its table, and with which value, from the sightings of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

NEVER = datetime.max.replace(tzinfo=UTC)

Period = tuple[datetime, datetime]  # from the first up to, but not including, the second


class Step(NamedTuple):
    """A moment at which a key's value changes. Equal values have equal numbers, and None is a removal."""

    moment: datetime
    value: int | None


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
        """Whether one of these runs is dated `moment`."""
        return self.since <= moment < self.until and _from(self.calendar.runs, moment) == moment

    @property
    def last(self) -> datetime:
        """The moment of the last of these runs."""
        return self.calendar.runs[bisect_left(self.calendar.runs, self.until) - 1]

    def holds(self) -> Iterator[Period]:
        """The periods in which the input held the key on the strength of this sighting."""
        first_miss = _from(self.calendar.unsteady, self.until)
        second_miss = _after(self.calendar.unsteady, first_miss)
        released = min(_from(self.calendar.releases, self.until), second_miss)
        start = self.since
        while start < self.until:
            end = min(_after(self.calendar.drops, start), released)
            yield start, end
            start = _from(self.calendar.runs, end)


def _from(moments: Sequence[datetime], moment: datetime) -> datetime:
    """The first of the moments that is not before this one."""
    return _at(moments, bisect_left(moments, moment))


def _after(moments: Sequence[datetime], moment: datetime) -> datetime:
    """The first of the moments that is after this one."""
    return _at(moments, bisect_right(moments, moment))


def _at(moments: Sequence[datetime], index: int) -> datetime:
    return moments[index] if index < len(moments) else NEVER


def timeline(
    sightings: Sequence[Sighting], known: Mapping[datetime, int | None], moment: datetime, found: int | None
) -> list[Step]:
    """The steps of a key's value, once the run at `moment` has found the value `found`.

    `known` is the timeline without that run, and so has the value that any other run found.
    """
    periods = [period for sighting in sightings for period in sighting.holds()]
    steps = []
    value: int | None = None
    known_value: int | None = None
    for now in _turning_points(sightings, periods, known, moment):
        before = value
        known_value = known.get(now, known_value)
        if any(sighting.includes(now) for sighting in sightings):
            value = found if now == moment else known_value
        elif not any(start <= now < end for start, end in periods):
            value = None
        if value != before:
            steps.append(Step(now, value))
    return steps


def _turning_points(
    sightings: Sequence[Sighting], periods: Iterable[Period], known: Iterable[datetime], moment: datetime
) -> list[datetime]:
    """The only moments at which the value can change, in order."""
    moments = {moment, *known}
    for period in periods:
        moments.update(period)
    for sighting in sightings:
        if sighting.until > moment:  # its next run puts back the value that it found
            moments.add(_after(sighting.calendar.runs, moment))
    moments.discard(NEVER)
    return sorted(moments)
