"""What a selector gives for a field in each scope, and how that compares with the good run."""

from dataclasses import dataclass, field
from functools import cached_property
from math import comb
from statistics import mean

from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.repair._values import Reader
from pagemodel.repair.cases import Case, Pair
from pagemodel.selectors.looks import Suspicion, kind, label, resemblance, suspicions
from pagemodel.selectors.matches import matches
from pagemodel.selectors.spelling import is_positional
from pagemodel.selectors.tree import inside

_ELEMENTS_COMPARED = 5
_MORE_BLANKS_ALLOWED = 0.2  # in a field that had some
_LOST_VALUES_ALLOWED = 0.25  # in an optional field
_UNLIKELY = 0.05
_MOSTLY = 0.6

# That an unrelated element has the same value, at least.
_CHANCE_OF_A_SHORT_VALUE = 0.12
_CHANCE_OF_A_LONG_VALUE = 0.005
_LONG_VALUE = 3  # characters


@dataclass
class Column:
    """What one selector gives in each scope."""

    selector: Selector
    cost: float
    values: list[str | None] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)  # that gave them
    several: bool = False  # somewhere it matches different values, and takes the first

    @cached_property
    def suspicions(self) -> set[Suspicion]:
        return {suspicion for element in self.elements for suspicion in suspicions(element)}

    @cached_property
    def kinds(self) -> int:
        return len({kind(element.node) for element in self.elements})

    @property
    def blanks(self) -> float:
        return self.values.count(None) / len(self.values)

    @property
    def labels(self) -> set[str | None]:
        return {label(element.node) for element in self.elements[:_ELEMENTS_COMPARED]}


def read_column(reader: Reader, selector: Selector, scopes: list[Element], cost: float = 0) -> Column:
    column = Column(selector, cost)
    for scope in scopes:
        found = matches(scope, selector)
        value = reader.whole(found, scope)
        column.values.append(value)
        if not reader.spec.all:
            further = (reader.one(other, scope) for other in found[1 : 1 + _ELEMENTS_COMPARED])
            column.several = column.several or any(other not in (value, None) for other in further)
            found = found[:1]
        if value is not None:
            column.elements += [item for item in found if isinstance(item, Element)]
    return column


class Baseline:
    """The field as the good run read it. Columns of the new scopes are measured against it."""

    def __init__(self, case: Case, reader: Reader) -> None:
        self._case = case
        self._reader = reader
        self._values_by_scope: dict[int, set[str | None]] = {}
        self.may_be_blank = case.slot.optional or reader.spec.all
        self.old = read_column(reader, case.was, case.old)
        self.known = [pair for pair in case.pairs if self.before(pair) is not None]

    def before(self, pair: Pair) -> str | None:
        return self.old.values[pair.old]

    def hits(self, column: Column) -> list[str | None]:
        """The known values that it gives again."""
        return [self.before(pair) for pair in self.known if column.values[pair.new] == self.before(pair)]

    def changes(self, column: Column) -> list[Pair]:
        return [pair for pair in self._case.pairs if column.values[pair.new] != self.before(pair)]

    def agreement(self, column: Column) -> float:
        """The share of the known values that it gives again. A value where there was none counts against it."""
        if not self.known:
            return 0
        surplus = sum(self.before(pair) is None and bool(column.values[pair.new]) for pair in self._case.pairs)
        return len(self.hits(column)) / (len(self.known) + surplus)

    def chance(self, column: Column) -> float:
        """How likely an unrelated element with such values is to agree as often."""
        hits = self.hits(column)
        is_long = any(len(hit or "") >= _LONG_VALUE for hit in hits)
        least = _CHANCE_OF_A_LONG_VALUE if is_long else _CHANCE_OF_A_SHORT_VALUE
        single = max(self._agreement_across_items(column), least)
        return float(comb(len(self.known), len(hits)) * single ** len(hits))

    def _agreement_across_items(self, column: Column) -> float:
        crossed = [
            self.before(pair) == column.values[other.new]
            for pair in self.known
            for other in self.known
            if other.new != pair.new
        ]
        return sum(crossed) / max(len(crossed), 1)

    def resemblance(self, column: Column) -> float:
        """How like the old element its elements are, whatever their values."""
        if not (self.old.elements and column.elements):
            return 0
        return mean(resemblance(self.old.elements[0], element) for element in column.elements[:_ELEMENTS_COMPARED])

    def new_suspicions(self, column: Column) -> set[Suspicion]:
        return column.suspicions - self.old.suspicions

    def is_gappy(self, column: Column) -> bool:
        """Whether it is blank more often than the field may be."""
        if not self.may_be_blank:
            return column.blanks > self.old.blanks + _MORE_BLANKS_ALLOWED * bool(self.old.blanks)
        if not self.known:
            chance_of_all_blank = self.old.blanks ** len(column.values)
            return column.blanks == 1 and chance_of_all_blank < _UNLIKELY
        lost = sum(column.values[pair.new] is None for pair in self.known)
        return lost > _LOST_VALUES_ALLOWED * len(self.known)

    def is_shaky(self, column: Column) -> bool:
        """Whether it gives the right value only while nothing comes before it."""
        return column.several or (is_positional(column.selector) and column.kinds > self.old.kinds)

    def is_relabelled(self, column: Column) -> bool:
        was = self.old.labels
        now = column.labels
        return bool(was) and None not in was | now and was.isdisjoint(now)

    def is_a_neighbour(self, column: Column) -> bool:
        """Whether, where it differs from the field, it gives what another element gave in the good run."""
        differing = [pair for pair in self.changes(column) if column.values[pair.new] is not None]
        explained = sum(column.values[pair.new] in self._values_in(pair.old) for pair in differing)
        return explained > _MOSTLY * len(differing) and explained >= min(2, len(self._case.pairs))

    def _values_in(self, old: int) -> set[str | None]:
        if old not in self._values_by_scope:
            scope = self._case.old[old]
            self._values_by_scope[old] = {self._reader.one(element, scope) for element in inside(scope)}
        return self._values_by_scope[old]
