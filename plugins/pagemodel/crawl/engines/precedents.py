"""What a step's pages and a site's endpoints usually give. Anything else is believed only once it has come twice."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

from pagemodel.page.errors import SecondLook

FIRST_LOOK = "first look "  # starts the proof of an outcome that rests on an answer with no precedent
_MOST_KINDS = 8  # from one source, after which it is taken to give anything


class Specimen(Protocol):
    """One answer, without its data."""

    @property
    def has_failed(self) -> bool:
        """Whether it is plainly no good answer."""

    def admits(self, other: Self, *, strictly: bool) -> bool:
        """Whether the other is of this kind."""


Met = TypeVar("Met", bound=Specimen)


@dataclass
class _Kind(Generic[Met]):
    """One kind of answer that a source has given."""

    specimen: Met
    only_witness: str | None = None  # the branch that met it, until it comes again


class SecondLooks:
    """The branches of one worker that are run again, in case an answer was a mishap."""

    def __init__(self) -> None:
        self.are_possible = False
        self.doubted: set[str] = set()  # the proofs of outcomes to take back
        self._had_one: set[str] = set()
        self._first_witnesses: set[str] = set()

    def ask_for(self, branch: str, why: str) -> None:
        """Has the branch run once more, from a fresh page, unless that has been done."""
        if self.are_possible and branch not in self._had_one:
            self._had_one.add(branch)
            raise SecondLook(why)

    def note_first_witness(self, branch: str) -> None:
        self._first_witnesses.add(branch)

    def proof_for(self, branch: str) -> str | None:
        """What the branch's outcome is taken back by, if it set a precedent."""
        if branch not in self._first_witnesses:
            return None
        self._first_witnesses.remove(branch)
        return FIRST_LOOK + branch

    def take_back(self, branch: str) -> None:
        self._had_one.add(branch)
        self.doubted.add(FIRST_LOOK + branch)


class Precedents(Generic[Met]):
    """The kinds of answer that each source has given."""

    def __init__(self, second_looks: SecondLooks) -> None:
        self._second_looks = second_looks
        self._kinds: defaultdict[Hashable, list[_Kind[Met]]] = defaultdict(list)

    def usual(self, source: Hashable) -> list[Met]:
        return [kind.specimen for kind in self._kinds[source]]

    def proven(self, source: Hashable) -> list[Met]:
        """The kinds that have come more than once."""
        return [kind.specimen for kind in self._kinds[source] if kind.only_witness is None]

    def gives_anything(self, source: Hashable) -> bool:
        return len(self._kinds[source]) >= _MOST_KINDS

    def judge(self, source: Hashable, specimen: Met, branch: str) -> None:
        """Raises `SecondLook` for an answer of a new kind."""
        kinds = self._kinds[source]
        for kind in kinds:
            if kind.specimen.admits(specimen, strictly=kind.only_witness is not None):
                kind.only_witness = None
                return
        if not kinds and not specimen.has_failed:
            kinds.append(_Kind(specimen, only_witness=branch))
            self._second_looks.note_first_witness(branch)
        elif not self.gives_anything(source):
            self._second_looks.ask_for(branch, f"an unusual answer: {specimen}")
            self._accept(kinds, specimen)

    def _accept(self, kinds: list[_Kind[Met]], specimen: Met) -> None:
        """If the very first answer has not come again, that one may have been the mishap."""
        if kinds and not specimen.has_failed and (witness := kinds[0].only_witness):
            del kinds[0]
            self._second_looks.take_back(witness)
        kinds.append(_Kind(specimen))
