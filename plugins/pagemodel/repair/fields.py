"""Judges a field's locator by the values that it gave, and looks for one that gives them again."""

from dataclasses import dataclass
from functools import cached_property
from math import comb
from statistics import mean

from pagemodel.model import Model
from pagemodel.model.locators import FieldSpec, Selector
from pagemodel.page.document import Element
from pagemodel.page.nodes import children
from pagemodel.repair.cases import Case, Finding, Offers
from pagemodel.repair.values import Reader
from pagemodel.selectors.candidates import is_positional
from pagemodel.selectors.looks import inside, kind, label, resemblance, warnings

_SEED_SCOPES, _SEEDS_PER_SCOPE = 5, 6
_LEAST_AGREEMENT = 0.2  # the rest may have changed since, as prices do
_MOST_CHANCE = 0.01
_ALIKE = 0.5


@dataclass
class _Reading:
    """What one selector gives in each scope."""

    selector: Selector
    values: list[str | None]
    elements: list[Element]  # that gave them
    several: bool  # somewhere it matches different values, and takes the first
    cost: float = 0

    @cached_property
    def warnings(self) -> set[str]:
        return {warning for element in self.elements for warning in warnings(element)}

    @cached_property
    def kinds(self) -> int:
        return len({kind(element.node) for element in self.elements})

    @property
    def blanks(self) -> float:
        return self.values.count(None) / len(self.values)


def examine_field(case: Case, model: Model) -> Finding | None:
    assert isinstance(case.slot.locator, FieldSpec)
    return _Field(case, Reader(case.slot.locator, model)).examine()


class _Field:
    def __init__(self, case: Case, reader: Reader) -> None:
        self._case, self._reader, self._many = case, reader, reader.spec.all
        self._may_be_blank = case.slot.optional or self._many
        self._old = self._read(case.was, case.old)
        self._known = [(old, new) for old, new in case.pairs if self._old.values[old] is not None]
        self._earlier_values: dict[int, set[str | None]] = {}

    def examine(self) -> Finding | None:
        slot = self._case.slot
        current = self._read(slot.selector, self._case.new, -1)
        if not any(self._old.values) or (problem := self._problem(current)) is None:
            return None
        ranked = sorted(filter(self._is_plausible, self._candidates()), key=self._rank)
        if ranked and ranked[0].values == current.values:
            return None
        misleads = any(current.values)
        if not ranked:
            if misleads and self._may_have_changed(current):
                return None
            return self._guess(problem)._replace(misleads=misleads)
        best = ranked[0]
        evidence = f"gives {len(self._hits(best))} of {len(self._known)} last known values"
        return Finding(slot, problem, best.selector, evidence, self._doubt(best, ranked), misleads)

    def _read(self, selector: Selector, scopes: list[Element], cost: float = 0) -> _Reading:
        reader, reading = self._reader, _Reading(selector, [], [], False, cost)
        for scope in scopes:
            matches = reader.matches(scope, selector)
            reading.values.append(value := reader.whole(matches, scope))
            used = matches[: None if self._many else 1] if value is not None else []
            reading.elements += [item for item in used if isinstance(item, Element)]
            if not (self._many or reading.several):
                reading.several = any(reader.one(other, scope) not in (value, None) for other in matches[1:6])
        return reading

    # Measures

    def _hits(self, reading: _Reading) -> list[str | None]:
        return [reading.values[new] for old, new in self._known if reading.values[new] == self._old.values[old]]

    def _agreement(self, reading: _Reading) -> float:
        surplus = sum(self._old.values[old] is None and bool(reading.values[new]) for old, new in self._case.pairs)
        return len(self._hits(reading)) / (len(self._known) + surplus) if self._known else 0

    def _is_gappy(self, reading: _Reading) -> bool:
        if not self._may_be_blank:
            return reading.blanks > self._old.blanks + (0.2 if self._old.blanks else 0)
        if not self._known:
            return reading.blanks == 1 and self._old.blanks ** len(reading.values) < 0.05
        return sum(reading.values[new] is None for _, new in self._known) > 0.25 * len(self._known)

    def _is_shaky(self, reading: _Reading) -> bool:
        """Whether it gives the right value only while nothing comes before it."""
        mixed = is_positional(reading.selector) and reading.kinds > self._old.kinds
        return mixed or reading.several

    def _is_a_neighbour(self, reading: _Reading) -> bool:
        """Whether, where it differs from the field, it gives what another element gave in the good run."""
        differing = [
            (old, reading.values[new])
            for old, new in self._case.pairs
            if reading.values[new] not in (None, self._old.values[old])
        ]
        explained = sum(value in self._values_in(old) for old, value in differing)
        return explained > 0.6 * len(differing) and explained >= min(2, len(self._case.pairs))

    def _values_in(self, old: int) -> set[str | None]:
        if old not in self._earlier_values:
            scope = self._case.old[old]
            self._earlier_values[old] = {self._reader.one(element, scope) for element in inside(scope)}
        return self._earlier_values[old]

    def _resemblance(self, reading: _Reading) -> float:
        if not (self._old.elements and reading.elements):
            return 0
        return mean(resemblance(self._old.elements[0], element) for element in reading.elements[:5])

    def _is_relabelled(self, reading: _Reading) -> bool:
        was, now = ({label(element.node) for element in side.elements[:5]} for side in (self._old, reading))
        return None not in was | now and bool(was) and not was & now

    # The model's own selector

    def _problem(self, current: _Reading) -> str | None:
        if self._is_gappy(current):
            blank, count = current.values.count(None), len(current.values)
            return "gives nothing" if blank == count else f"gives nothing in {blank} of {count} places"
        if new := current.warnings - self._old.warnings:
            return f"reads what looks like {min(new)}"
        if self._known and self._agreement(current) < 0.5:
            old, new_position = next(
                pair for pair in self._case.pairs if current.values[pair[1]] != self._old.values[pair[0]]
            )
            now, before = current.values[new_position] or "", self._old.values[old] or ""
            return f"reads “{now[:40]}” where it read “{before[:40]}”"
        if self._is_shaky(current) and not self._is_shaky(self._old):
            return "matches several different things"
        return None

    def _may_have_changed(self, current: _Reading) -> bool:
        """Whether it is still the same element, whose values are new: a counter, or a time."""
        # Badges and tags come and go.
        gappy = self._is_gappy(current) and not (self._may_be_blank and any(current.values))
        sound = not (gappy or current.warnings - self._old.warnings or self._is_a_neighbour(current))
        return sound and not self._is_relabelled(current) and self._resemblance(current) >= 0.2

    # Other selectors

    def _candidates(self) -> list[_Reading]:
        case, offers = self._case, Offers(many=self._many, hint=self._case.slot.name)
        stride = max(1, len(self._known) // _SEED_SCOPES)
        unmatched = _SEED_SCOPES
        # Scopes from all over, and further ones while the values have changed in these.
        for old, new in dict.fromkeys([*self._known[::stride], *self._known]):
            seeds = self._seeds(case.old[old], case.new[new])
            for seed in seeds:
                offers.add(seed, case.new[new], _surcharge(seed))
            if not (unmatched := unmatched - bool(seeds)):
                break
        return [self._read(selector, case.new, cost) for selector, cost in case.contenders(offers.costs).items()]

    def _seeds(self, old: Element, new: Element) -> list[Element]:
        """The elements that give what the field gave."""
        reader = self._reader
        wanted = {reader.one(item, old) for item in reader.matches(old, self._case.was)[: 2 if self._many else 1]}
        seeds = [element for element in inside(new) if reader.one(element, new) in wanted - {None}]
        return sorted(seeds, key=lambda seed: (bool(warnings(seed)), len(seed.text)))[:_SEEDS_PER_SCOPE]

    def _is_plausible(self, reading: _Reading) -> bool:
        if self._agreement(reading) < _LEAST_AGREEMENT or self._is_gappy(reading):
            return False
        return not (reading.warnings - self._old.warnings or self._is_a_neighbour(reading))

    def _rank(self, reading: _Reading) -> tuple[bool, float, float]:
        # A shaky selector can agree best, by taking a former price wherever the price has changed.
        return self._is_shaky(reading), -self._agreement(reading), reading.cost

    def _doubt(self, best: _Reading, ranked: list[_Reading]) -> str | None:
        agreement, alike = self._agreement(best), self._resemblance(best)
        if self._is_shaky(best) and (agreement < 1 or not self._is_shaky(self._old)):
            return "it takes the first of several different things"
        if agreement < 1 and self._is_relabelled(best):
            return "its label is another, and so are some of its values"
        if agreement < 0.5 and (alike < 0.2 or len(self._hits(best)) < 2):
            return "most of its values are others"
        if self._chance(best) > _MOST_CHANCE and not (agreement == 1 and self._stands_alone(best)):
            return "so few values could agree by chance"
        rival = next((other for other in ranked if self._is_a_rival(other, best)), None)
        return f"`{rival.selector}` fits too, and gives other values" if rival else None

    def _is_a_rival(self, other: _Reading, best: _Reading) -> bool:
        # One that only leaves some scopes blank, or adds other things, is the same element less well described.
        differs = any(theirs not in (ours, None) for ours, theirs in zip(best.values, other.values, strict=True))
        overlaps = {element.node.mem_id for element in best.elements} & {e.node.mem_id for e in other.elements}
        is_looser = overlaps and other.kinds >= best.kinds and self._agreement(other) < self._agreement(best)
        if not differs or is_looser or self._is_shaky(other) or self._agreement(other) < self._agreement(best) / 2:
            return False
        is_likely = self._chance(other) <= max(self._chance(best), 0.05)
        return is_likely and self._resemblance(other) > self._resemblance(best) - 0.15

    def _chance(self, reading: _Reading) -> float:
        """That an unrelated element with such values agrees as often."""
        hits, count = self._hits(reading), len(self._known)
        crossed = [
            self._old.values[old] == reading.values[new]
            for old, own in self._known
            for _, new in self._known
            if new != own
        ]
        single = max(mean(crossed) if crossed else 0, 0.12 if max(len(hit or "") for hit in hits) < 3 else 0.005)
        return float(comb(count, len(hits)) * single ** len(hits))

    def _stands_alone(self, reading: _Reading) -> bool:
        """A value that is the same everywhere proves little, unless nothing else said it, or the names agree."""
        old, _ = self._known[0]
        scope, value = self._case.old[old], self._old.values[old]
        sayers = [e for e in inside(scope) if self._reader.one(e, scope) == value and not e.node.css("*")[1:]]
        return self._resemblance(reading) >= _ALIKE or (len(sayers) <= 1 and len(value or "") >= 4)

    def _guess(self, problem: str) -> Finding:
        """With no value to go by, an element that is named or labelled as the old one was."""
        case, offers = self._case, Offers(many=self._many, hint=self._case.slot.name)
        for scope in case.new[:3] if self._old.elements else ():
            readable = (element for element in inside(scope) if self._reader.one(element, scope))
            alike = [element for element in readable if resemblance(self._old.elements[0], element) >= _ALIKE]
            for seed in alike[:_SEEDS_PER_SCOPE]:
                offers.add(seed, scope, _surcharge(seed))
        readings = (self._read(selector, case.new, cost) for selector, cost in case.contenders(offers.costs).items())
        sound = [r for r in readings if self._may_have_changed(r) and not (self._is_shaky(r) or self._is_gappy(r))]
        if not sound:
            return Finding(case.slot, problem)
        best = min(sound, key=lambda reading: (-round(self._resemblance(reading), 1), reading.cost))
        doubt = "the last known values are not there to confirm it"
        return Finding(case.slot, problem, best.selector, "is named or labelled as the old element was", doubt)


def _surcharge(seed: Element) -> float:
    """A wrapper gives the same value today, and will gain other content sooner."""
    return 0.4 * bool(children(seed.node))
