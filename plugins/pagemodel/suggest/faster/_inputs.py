"""Which inputs are sampled, and which parts of them a request may be made of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pagemodel.crawl.branches.variables import variable
from pagemodel.crawl.plan import Input
from pagemodel.model.templates import as_text
from pagemodel.page.errors import Hopeless
from pagemodel.suggest.faster._calls import holds_token
from pagemodel.suggest.faster._outline import NoOffer, Outline
from pagemodel.suggest.faster._samples import spread
from pagemodel.suggest.faster._sources import Extracts, Source, Stage

_MOST_UNLIKE = 8  # inputs that it takes to see each piece of them vary
_MOST_PAGES = 8  # to learn from, and as many to check, in a model without a list
_SEPARATOR = re.compile(r"([/?&=#])")
_ANY_PIECE = "[^/?&=#]*"
# A piece that is percent-encoded would be encoded twice, so it matches neither.
_CAPTURES = (r"([\w.~,-]+)", r"[^/?&=#]*?(\d+)[^/?&=#\d]*")


@dataclass
class _Reference:
    """`${input}`, or one column of it, with its text for each input."""

    name: str
    texts: list[str]

    @cached_property
    def is_address(self) -> bool:
        return all(re.match(r"https?://", text) for text in self.texts)

    @cached_property
    def pieces(self) -> list[tuple[str, ...]]:
        """Each piece of the address, as each input has it."""
        if not self.is_address:
            return [tuple(self.texts)]
        try:
            return list(zip(*map(_SEPARATOR.split, self.texts), strict=True))
        except ValueError:
            raise NoOffer("the inputs are addresses of more than one form; give each form a model") from None

    @cached_property
    def varying(self) -> list[int]:
        return [place for place, piece in enumerate(self.pieces) if len(set(piece)) > 1]

    def pattern(self, groups: dict[int, str]) -> str:
        """Matches only what has the pieces that all the inputs share, since no other value of those was tried."""
        fixed = [re.escape(piece[0]) for piece in self.pieces]
        if holds_token("".join(piece[0] for piece in self.pieces if len(set(piece)) == 1)):
            raise NoOffer("the input holds a token, which would be written into the model")
        free = dict.fromkeys(self.varying, _ANY_PIECE) | groups
        return f"^{''.join(free.get(place, text) for place, text in enumerate(fixed))}$"

    def sources(self, places: Sequence[int]) -> list[Source]:
        sources = [Source(Stage.INPUT, self.name, None, [self.texts[place] for place in places])]
        if not self.is_address:
            return sources
        for pattern in (self.pattern({piece: group}) for piece in self.varying for group in _CAPTURES):
            matches = [re.match(pattern, text) for text in self.texts]
            if all(matches):
                values = [match[1] for place in places if (match := matches[place])]
                sources.append(Source(Stage.INPUT, "part", {"value": f"${{{self.name}}}", "regex": pattern}, values))
        return sources


class Inputs:
    """A model's inputs: those that the requests are learnt from, and others that they are only checked on."""

    def __init__(self, inputs: Sequence[Input], outline: Outline) -> None:
        names = [name for name in outline.references if name.partition(".")[0] == "input"]
        try:
            by_texts = {tuple(as_text(variable(name, {"input": one})) for name in names): one for one in inputs}
        except Hopeless as error:
            raise NoOffer(str(error)) from None
        self._inputs = list(by_texts.values())
        self._references = [_Reference(name, [texts[n] for texts in by_texts]) for n, name in enumerate(names)]
        taught = self._unlike()
        if len(taught) > _MOST_UNLIKE:
            raise NoOffer("the inputs differ in more ways than samples can show; give each kind of them a model")
        most_checked = 1
        if outline.listing is None:
            taught = sorted({*taught, *spread(range(len(by_texts) // 2), _MOST_PAGES)})
            most_checked = _MOST_PAGES
        others = [place for place in range(len(by_texts)) if place not in taught]
        if outline.listing is None and not others:
            raise NoOffer("a model without a list gives one sample for each input; give it at least three by --input")
        self.taught = [self._inputs[place] for place in taught]
        self.checked = [self._inputs[place] for place in others[-most_checked:]]

    def _unlike(self) -> list[int]:
        """The first input and, for each piece that varies, one that differs from it there.

        Without that one, the piece would be taken for a fixed part of the request.
        """
        places = [0]
        for piece in (one.pieces[place] for one in self._references for place in one.varying):
            if len({piece[place] for place in places}) == 1:
                places.append(next(place for place, text in enumerate(piece) if text != piece[0]))
        return places

    def sources(self, examples: Sequence[Input]) -> list[Source]:
        places = [self._inputs.index(example) for example in examples]
        return [source for reference in self._references for source in reference.sources(places)]

    def guard(self, extracts: Extracts) -> list[str]:
        """Makes the model fail for an input of another form. Gives what its reader should know of that."""
        remarks = []
        for reference in self._references:
            if reference.varying and not reference.is_address:
                continue
            value = f"${{{reference.name}}}"
            parts = [source.spec for source in reference.sources(())]  # each matches the whole form
            if not any(spec in parts for spec in extracts.by_stage[Stage.INPUT].values()):
                spec = {"value": value, "regex": reference.pattern({})}
                extracts.variable(Source(Stage.INPUT, "checked_input", spec, ()))
            if not reference.varying:
                remarks.append(f"It was checked on one {value}, and fails for any other. Suggest it with several.")
        return remarks
