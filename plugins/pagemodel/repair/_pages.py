"""The pages that a run has kept, and the scopes in which its steps read them."""

import json
from collections.abc import Iterable, Iterator

from pagemodel.crawl.branches.branch import place_from
from pagemodel.crawl.branches.identity import resolve
from pagemodel.crawl.branches.outcome import Sample
from pagemodel.page.document import Document, Element
from pagemodel.page.errors import PageError
from pagemodel.page.parser import parse_response
from pagemodel.selectors.frames import root_of
from pagemodel.selectors.looks import tokens

_MOST_SCOPES = 200


class Pages:
    """Samples, parsed when they are first needed."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self.samples = list(samples)
        self._documents: dict[tuple[str, str], Document] = {}

    def scopes(self, step: int, within: str | None) -> list[Element]:
        """The elements in which a step's locator was asked, each once. `within` is the locator's `in`."""
        found: dict[tuple[str, frozenset[str]], Element] = {}
        for sample in self.samples:
            if sample.step == step:
                for scope in self._scopes_in(sample, within):
                    found.setdefault((sample.url, tokens(scope)), scope)
        return list(found.values())[:_MOST_SCOPES]

    def _scopes_in(self, sample: Sample, within: str | None) -> Iterator[Element]:
        for places in json.loads(sample.scopes):
            place = [] if within == "page" else places.get(within or "")
            if place is None:
                continue
            try:
                scope = resolve(self._document(sample), place_from(place))
            except PageError:  # it lay in a frame or a shadow root
                continue
            if isinstance(scope, Document | Element):
                yield root_of(scope)

    def _document(self, sample: Sample) -> Document:
        key = (sample.url, sample.html)
        if key not in self._documents:
            self._documents[key] = parse_response(sample.url, "text/html; charset=utf-8", sample.html.encode())
        return self._documents[key]
