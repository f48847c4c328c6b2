"""Finds secrets in a text, in a time that grows with the text's length and no faster."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from pagemodel.masking._readings import plainest, readings_of
from pagemodel.masking._shortening import CUT

_PIECE = 8  # characters of a secret in a row, from which on they are masked
_SHORTEST_START = 4  # the same for its first characters, where an ellipsis follows them
# Every piece covers a probe that starts a whole number of strides on, so only those places are looked up.
_STRIDE = 4
_PROBE = _PIECE - _STRIDE + 1
_CUT = re.compile(CUT)
# What others share with a secret that is a URL or an e-mail address.
_SHARED_PART = re.compile(r"^\w+://(?:[^/?#@]*(?:/|$))?|@[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:/|$)")
_ONE_WORD = re.compile(r"\W*(?:[A-Z]?[a-z]+|[A-Z]+)\W*")


class Extent(Enum):
    """How much of a secret a stretch of text is."""

    WHOLE = auto()
    EXCERPT = auto()  # a piece that stands by itself, as where a site has shortened the secret
    PIECE = auto()  # one that may be chance: a plain word, or a part of a longer text that goes on otherwise
    MASK = auto()  # none: it is the secret's mask, which may have been escaped since


class Found(NamedTuple):
    """A stretch of a text that is a secret, or some of one."""

    start: int
    end: int
    mask: str
    extent: Extent


class Finder:
    """Finds each of some secrets, whole or in pieces, under any escapes."""

    def __init__(self, masks: Mapping[str, str], spellings: Callable[[str], Iterable[str]], public: str = "") -> None:
        """`masks` has the mask of each secret. Of two that read alike, the later counts.

        `spellings` gives those of a secret that undoing escapes may not lead back from.
        A piece that the text `public` holds too is no secret.
        """
        self._masks = masks
        self._spellings = spellings
        self._public = public

    def wholes(self, text: str) -> list[Found]:
        """Every whole secret and every mask. They may overlap."""
        return self._search(text, self._wholes_in)

    def everything(self, text: str) -> list[Found]:
        """Those, and the pieces of secrets."""
        founds = self._search(text, self._wholes_in, self._pieces_in, self._starts_in)
        if self._garbled_pieces:
            garbled = self._search(text, self._garbled_pieces_in)
            founds += [found for found in garbled if found.end - found.start >= _PIECE]
        return founds

    def _search(self, text: str, *searches: Callable[[str], Iterator[Found]]) -> list[Found]:
        if not self._masks:
            return []
        return [
            Found(*reading.as_given(found.start, found.end), found.mask, found.extent)
            for reading in readings_of(text, collapsing=self._has_spaces)
            for search in searches
            for found in search(reading.text)
        ]

    @cached_property
    def _has_spaces(self) -> bool:
        """If not, collapsing a text's white space brings nothing to light."""
        return any(" " in text for text in (*self._wholes, *self._forms))

    # Whole secrets

    @cached_property
    def _wholes(self) -> dict[str, tuple[str, Extent]]:
        wholes: dict[str, tuple[str, Extent]] = {}
        for secret, mask in self._masks.items():
            spellings = {secret, *self._spellings(secret)}
            readings = {reading.strip() for text in spellings for reading in _readings_of_secret(text)}
            # Escapes may be all there is to a short secret, and what is left of it would be found anywhere.
            telling = {text for text in readings if len(text) >= min(len(secret.strip()), _SHORTEST_START)}
            wholes |= dict.fromkeys((spellings | telling) - {""}, (mask, Extent.WHOLE))
        return wholes | {mask: (mask, Extent.MASK) for mask in self._masks.values()}

    def _wholes_in(self, text: str) -> Iterator[Found]:
        for whole, (mask, extent) in self._wholes.items():
            for start in _places_of(whole, text):
                yield Found(start, start + len(whole), mask, extent)

    # Pieces

    @cached_property
    def _forms(self) -> dict[str, str]:
        """The texts whose pieces count, with their masks. An escaped one would share pieces with any such text."""
        forms: dict[str, str] = {}
        for secret, mask in self._masks.items():
            if secret != mask:  # or else it is a stand-in, which hides nothing
                own = _readings_of_secret(secret)
                plain = map(plainest, self._spellings(secret))
                forms |= dict.fromkeys((*own, *plain, *_in_base64(secret)), mask)
        return forms

    @cached_property
    def _known(self) -> str:
        shared = (part for secret in self._masks for part in _SHARED_PART.findall(secret))
        return "\0".join([self._public, *shared])

    @cached_property
    def _pieces(self) -> dict[str, str]:
        pieces = {piece: mask for form, mask in self._forms.items() for piece in _stretches(form, _PIECE)}
        for piece in _stretches(self._known, _PIECE):
            pieces.pop(piece, None)
        return pieces

    @cached_property
    def _probes(self) -> set[str]:
        return {probe for piece in self._pieces for probe in (piece[:_PROBE], *_stretches(piece[1:], _PROBE))}

    @cached_property
    def _in_their_letters(self) -> re.Pattern[str]:
        """Stretches that could hold a piece. Most of a page is none, and a regex passes over it fastest."""
        letters = "".join(set().union(*self._pieces))
        return re.compile(f"[{re.escape(letters)}]{{{_PIECE},}}")

    def _likely_starts_in(self, text: str) -> Iterator[int]:
        if not self._pieces:
            return
        probes = self._probes
        for stretch in self._in_their_letters.finditer(text):
            for place in range(*stretch.span(), _STRIDE):
                if text[place : place + _PROBE] in probes:
                    yield from range(max(place - _STRIDE + 1, stretch.start()), place + 1)

    def _pieces_in(self, text: str) -> Iterator[Found]:
        run = None
        for start in self._likely_starts_in(text):
            end = start + _PIECE
            if (mask := self._pieces.get(text[start:end])) is None:
                continue
            if run and start < run.end:
                run = Found(run.start, end, run.mask, Extent.PIECE)
                continue
            if run:
                yield self._judged(run, text)
            run = Found(start, end, mask, Extent.PIECE)
        if run:
            yield self._judged(run, text)

    @cached_property
    def _garbled_pieces(self) -> dict[str, str]:
        """A piece that itself looks escaped, as `ab\\ncdef` does, reads otherwise once a text's escapes are undone."""
        return {
            reading.text: mask
            for piece, mask in self._pieces.items()
            for reading in readings_of(piece)
            if len(reading.text) >= _SHORTEST_START and not reading.text.isspace() and reading.text not in self._pieces
        }

    def _garbled_pieces_in(self, text: str) -> Iterator[Found]:
        for piece, mask in self._garbled_pieces.items():
            for start in _places_of(piece, text):
                yield Found(start, start + len(piece), mask, Extent.PIECE)

    @cached_property
    def _ends(self) -> set[str]:
        return {form[-_PIECE:] for form in self._forms}

    def _judged(self, run: Found, text: str) -> Found:
        piece = text[run.start : run.end]
        runs_in = text[run.start - 1 : run.start].isalnum() and piece[: _PIECE - 1] not in self._starts
        runs_on = text[run.end : run.end + 1].isalnum() and piece[-_PIECE:] not in self._ends
        is_word = bool(_ONE_WORD.fullmatch(piece)) and not text.startswith((CUT, "..."), run.end)
        if runs_in or runs_on or is_word:
            return run
        return run._replace(extent=Extent.EXCERPT)

    @cached_property
    def _starts(self) -> dict[str, str]:
        lengths = range(_SHORTEST_START, _PIECE)
        starts = {form[:length]: mask for form, mask in self._forms.items() for length in lengths}
        return {start: mask for start, mask in starts.items() if start not in self._known}

    def _starts_in(self, text: str) -> Iterator[Found]:
        for cut in _CUT.finditer(text):
            end = cut.start()
            for start in range(max(end - _PIECE + 1, 0), end):
                if mask := self._starts.get(text[start:end]):
                    yield Found(start, end, mask, Extent.PIECE)


def _readings_of_secret(secret: str) -> list[str]:
    """A page may collapse its white space before any escape is undone."""
    texts = dict.fromkeys((secret, " ".join(secret.split())))
    return [reading.text for text in texts for reading in readings_of(text)]


def _places_of(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + len(part))


def _stretches(text: str, length: int) -> Iterator[str]:
    return (text[start : start + length] for start in range(len(text) - length + 1))


def _in_base64(secret: str) -> Iterator[str]:
    """What any base64 has that holds it. That depends on how many bytes go before it."""
    encoded = secret.encode(errors="replace")
    for skipped in range(3):
        whole_groups = encoded[skipped : len(encoded) - (len(encoded) - skipped) % 3]
        if len(text := base64.b64encode(whole_groups).decode()) >= _PIECE:
            yield text


def replaced(text: str, founds: Iterable[Found], replacement: Callable[[Found], str] = lambda found: found.mask) -> str:
    """The text with a mask for each stretch. Stretches that overlap are one, and go by the first."""
    merged: list[Found] = []
    for found in sorted(founds, key=lambda found: (found.start, -found.end, found.extent.value)):
        if not merged or found.start >= merged[-1].end:
            merged.append(found)
        elif found.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=found.end)
    parts: list[str] = []
    done = 0
    for found in merged:
        parts += (text[done : found.start], replacement(found))
        done = found.end
    return "".join(parts) + text[done:]
