"""Judges a field's locator by the values that it gave, and looks for one that gives them again."""

from pagemodel.model import Model
from pagemodel.model.fields import FieldSpec
from pagemodel.page.document import Element
from pagemodel.page.nodes import children
from pagemodel.repair._columns import Baseline, Column, read_column
from pagemodel.repair._values import Reader
from pagemodel.repair.cases import OWN_COST, Case, Finding, Offers, excerpt
from pagemodel.selectors.looks import resemblance, suspicions
from pagemodel.selectors.matches import matches
from pagemodel.selectors.tree import element_ids, inside

_SEED_SCOPES = 5
_GUESS_SCOPES = 3
_SEEDS_PER_SCOPE = 6
_WRAPPER_SURCHARGE = 0.4

# Of agreement
_LEAST_AGREEMENT = 0.2  # the rest may have changed since, as prices do
_FAIR_AGREEMENT = 0.5

# Of resemblance
_ALIKE = 0.5
_FAINTLY_ALIKE = 0.2
_RIVAL_MARGIN = 0.15

# Of agreeing by chance
_MOST_CHANCE = 0.01
_MOST_CHANCE_OF_A_RIVAL = 0.05
_TELLING_VALUE = 4  # characters


def examine_field(case: Case, model: Model) -> Finding | None:
    assert isinstance(case.slot.locator, FieldSpec)
    return _Field(case, Reader(case.slot.locator, model)).examine()


class _Field:
    """The examination of one field's locator."""

    def __init__(self, case: Case, reader: Reader) -> None:
        self._case = case
        self._reader = reader
        self._baseline = Baseline(case, reader)

    def examine(self) -> Finding | None:
        slot = self._case.slot
        baseline = self._baseline
        current = read_column(self._reader, slot.selector, self._case.new, OWN_COST)
        if not any(baseline.old.values) or (problem := self._problem(current)) is None:
            return None
        broken = Finding(slot, problem, misleads=any(current.values))
        ranked = sorted(filter(self._is_plausible, self._candidates()), key=self._rank)
        if not ranked:
            if broken.misleads and self._may_have_changed(current):
                return None
            return self._with_a_guess(broken)
        best = ranked[0]
        if best.values == current.values:
            return None
        evidence = f"gives {len(baseline.hits(best))} of {len(baseline.known)} last known values"
        return broken._replace(selector=best.selector, evidence=evidence, doubt=self._doubt(best, ranked))

    # The model's own selector

    def _problem(self, current: Column) -> str | None:
        baseline = self._baseline
        if baseline.is_gappy(current):
            if current.blanks == 1:
                return "gives nothing"
            return f"gives nothing in {current.values.count(None)} of {len(current.values)} places"
        if suspected := baseline.new_suspicions(current):
            return f"reads what looks like {min(suspected)}"
        if baseline.known and baseline.agreement(current) < _FAIR_AGREEMENT:
            pair = baseline.changes(current)[0]
            return f"reads {excerpt(current.values[pair.new])} where it read {excerpt(baseline.before(pair))}"
        if baseline.is_shaky(current) and not baseline.is_shaky(baseline.old):
            return "matches several different things"
        return None

    def _may_have_changed(self, column: Column) -> bool:
        """Whether it is still the same element, whose values are new: a counter, or a time."""
        baseline = self._baseline
        comes_and_goes = baseline.may_be_blank and any(column.values)  # as badges and tags do
        if baseline.is_gappy(column) and not comes_and_goes:
            return False
        if self._is_something_else(column) or baseline.is_relabelled(column):
            return False
        return baseline.resemblance(column) >= _FAINTLY_ALIKE

    def _is_something_else(self, column: Column) -> bool:
        return bool(self._baseline.new_suspicions(column)) or self._baseline.is_a_neighbour(column)

    # Other selectors

    def _new_offers(self) -> Offers:
        return Offers(many=self._reader.spec.all, hint=self._case.slot.name)

    def _columns(self, offers: Offers) -> list[Column]:
        costs = self._case.contenders(offers.costs)
        return [read_column(self._reader, selector, self._case.new, cost) for selector, cost in costs.items()]

    def _candidates(self) -> list[Column]:
        known = self._baseline.known
        offers = self._new_offers()
        stride = max(1, len(known) // _SEED_SCOPES)
        seeded = 0
        # Scopes from all over, and further ones while the values have changed in these.
        for pair in dict.fromkeys([*known[::stride], *known]):
            scope = self._case.new[pair.new]
            seeds = self._seeds(self._case.old[pair.old], scope)
            _offer_each(offers, seeds, scope)
            seeded += bool(seeds)
            if seeded == _SEED_SCOPES:
                break
        return self._columns(offers)

    def _seeds(self, old: Element, new: Element) -> list[Element]:
        """The elements that give what the field gave, the likeliest first."""
        reader = self._reader
        count = 2 if reader.spec.all else 1
        wanted = {reader.one(item, old) for item in matches(old, self._case.was)[:count]} - {None}
        seeds = [element for element in inside(new) if reader.one(element, new) in wanted]
        return sorted(seeds, key=lambda seed: (bool(suspicions(seed)), len(seed.text)))

    def _is_plausible(self, column: Column) -> bool:
        if self._baseline.agreement(column) < _LEAST_AGREEMENT or self._baseline.is_gappy(column):
            return False
        return not self._is_something_else(column)

    def _rank(self, column: Column) -> tuple[bool, float, float]:
        # A shaky selector can agree best, by taking a former price wherever the price has changed.
        return self._baseline.is_shaky(column), -self._baseline.agreement(column), column.cost

    # Doubts about the best

    def _doubt(self, best: Column, ranked: list[Column]) -> str | None:
        baseline = self._baseline
        agrees_fully = baseline.agreement(best) == 1
        if baseline.is_shaky(best) and not (agrees_fully and baseline.is_shaky(baseline.old)):
            return "it takes the first of several different things"
        if not agrees_fully and baseline.is_relabelled(best):
            return "its label is another, and so are some of its values"
        if self._is_poorly_confirmed(best):
            return "most of its values are others"
        if self._may_be_chance(best):
            return "so few values could agree by chance"
        return self._rivalry(best, ranked)

    def _is_poorly_confirmed(self, column: Column) -> bool:
        baseline = self._baseline
        if baseline.agreement(column) >= _FAIR_AGREEMENT:
            return False
        return baseline.resemblance(column) < _FAINTLY_ALIKE or len(baseline.hits(column)) < 2

    def _may_be_chance(self, column: Column) -> bool:
        """A value that is the same everywhere proves little, unless the names agree, or nothing else said it."""
        baseline = self._baseline
        if baseline.chance(column) <= _MOST_CHANCE:
            return False
        if baseline.agreement(column) < 1:
            return True
        return baseline.resemblance(column) < _ALIKE and not self._was_said_once()

    def _was_said_once(self) -> bool:
        pair = self._baseline.known[0]
        scope = self._case.old[pair.old]
        value = self._baseline.before(pair)
        leaves = (element for element in inside(scope) if len(element.node.css("*")) <= 1)
        sayers = sum(self._reader.one(leaf, scope) == value for leaf in leaves)
        return sayers <= 1 and len(value or "") >= _TELLING_VALUE

    def _rivalry(self, best: Column, ranked: list[Column]) -> str | None:
        for other in ranked:
            if self._reads_another_element(other, best) and self._is_as_likely(other, best):
                return f"`{other.selector}` fits too, and gives other values"
        return None

    def _reads_another_element(self, other: Column, best: Column) -> bool:
        """One that only leaves some scopes blank, or adds other things, is the same element less well described."""
        if all(theirs in (ours, None) for ours, theirs in zip(best.values, other.values, strict=True)):
            return False
        agrees_less = self._baseline.agreement(other) < self._baseline.agreement(best)
        overlaps = bool(element_ids(best.elements) & element_ids(other.elements))
        return not (overlaps and other.kinds >= best.kinds and agrees_less)

    def _is_as_likely(self, other: Column, best: Column) -> bool:
        baseline = self._baseline
        return (
            not baseline.is_shaky(other)
            and baseline.agreement(other) >= baseline.agreement(best) / 2
            and baseline.chance(other) <= max(baseline.chance(best), _MOST_CHANCE_OF_A_RIVAL)
            and baseline.resemblance(other) > baseline.resemblance(best) - _RIVAL_MARGIN
        )

    # With no value to go by

    def _with_a_guess(self, broken: Finding) -> Finding:
        """The finding with an element that is named or labelled as the old one was, if there is one."""
        baseline = self._baseline
        offers = self._new_offers()
        for scope in self._case.new[:_GUESS_SCOPES]:
            _offer_each(offers, self._lookalikes(scope), scope)
        steady = (column for column in self._columns(offers) if not baseline.is_shaky(column))
        sound = [column for column in steady if not baseline.is_gappy(column) and self._may_have_changed(column)]
        if not sound:
            return broken
        best = min(sound, key=lambda column: (-round(baseline.resemblance(column), 1), column.cost))
        return broken._replace(
            selector=best.selector,
            evidence="is named or labelled as the old element was",
            doubt="the last known values are not there to confirm it",
        )

    def _lookalikes(self, scope: Element) -> list[Element]:
        if not (olds := self._baseline.old.elements):
            return []
        readable = (element for element in inside(scope) if self._reader.one(element, scope))
        return [element for element in readable if resemblance(olds[0], element) >= _ALIKE]


def _offer_each(offers: Offers, seeds: list[Element], scope: Element) -> None:
    for seed in seeds[:_SEEDS_PER_SCOPE]:
        # A wrapper gives the same value today, and will gain other content sooner.
        offers.add(seed, scope, _WRAPPER_SURCHARGE * bool(children(seed.node)))
