"""Keeps the first few pages that each step worked on, so that a later repair can see what its locators matched."""

import json
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from pagemodel.crawl.branches.branch import Branch, Pick, Place
from pagemodel.crawl.branches.outcome import Sample
from pagemodel.crawl.branches.program import Program
from pagemodel.model import steps
from pagemodel.model.locators import MaybeLocator
from pagemodel.model.usage import parts_of
from pagemodel.page.document import Document

if TYPE_CHECKING:
    from pagemodel.crawl.branches.cursor import Cursor

Result = TypeVar("Result")

PAGES_PER_STEP = 8
_SCOPES_PER_PAGE = 40
_RARE_VALUES = 3  # of each optional field, which the first pages may all lack
_LARGEST_PAGE = 2_000_000  # characters


@dataclass
class _Draft:
    """What one try has seen of a step on one page."""

    scopes: list[dict[str, Place | None]] = field(default_factory=list)
    filled: list[str] = field(default_factory=list)  # optional fields that had a value


Drafts = dict[int, dict[Document, _Draft]]  # by step


class Sampler:
    """Collects a worker's samples, until each step has enough."""

    def __init__(self, program: Program, redact: Callable[[str], str], pages: int = PAGES_PER_STEP) -> None:
        self._redact = redact
        nodes = [node for node in program.nodes if _has_a_locator(node.step)]
        self.wanted = {node.id for node in nodes}
        self._room = dict.fromkeys(self.wanted, pages)
        self._rare = {node.id: Counter(dict.fromkeys(_optional_fields(node.step), _RARE_VALUES)) for node in nodes}
        self._tries: dict[str, Drafts] = {}

    def begin(self, branch: str) -> Drafts:
        """A branch's last try is the one that counts: under `auto`, the browser's if there was one."""
        drafts = self._tries[branch] = {}
        return drafts

    async def watch(
        self, running: Coroutine[Any, Any, Result], cursor: "Cursor", drafts: Drafts, *, entering: bool
    ) -> Result:
        """Run a step, and note the page that its locators were asked on, whether or not they found anything."""
        node = cursor.node
        branch = cursor.branch
        # A pager's locators are asked as it enters each page, and any other command's as it runs.
        turns_pages = node.step.turns_pages
        scopes = _scopes_of(branch)
        with closing(running):
            if entering != turns_pages:
                return await running
            acted_on = await cursor.document() if node.step.acts_on_element else None
            try:
                return await running
            finally:
                if turns_pages:
                    scopes = _scopes_of(branch)
                if document := acted_on or (cursor.view and cursor.view.document):
                    self._note(drafts.setdefault(node.id, {}), document, scopes, node.id, branch.variables)

    def _note(
        self,
        drafts: dict[Document, _Draft],
        document: Document,
        scopes: dict[str, Place | None],
        step: int,
        values: dict[str, Any],
    ) -> None:
        filled = [name for name in self._rare[step] if values.get(name)]
        if document not in drafts:
            if document.kind != "html" or len(drafts) >= max(self._room[step], bool(filled)):
                return
            drafts[document] = _Draft()
        draft = drafts[document]
        if len(draft.scopes) < _SCOPES_PER_PAGE or any(draft.filled.count(name) < _RARE_VALUES for name in filled):
            draft.scopes.append(scopes)
            draft.filled += filled

    def take(self, branch: str) -> list[Sample]:
        samples = []
        for step, drafts in self._tries.pop(branch, {}).items():
            for document, draft in drafts.items():
                if self._room[step] <= 0 and not any(self._rare[step][name] for name in draft.filled):
                    continue
                self._room[step] -= 1
                self._rare[step] -= Counter(draft.filled)
                if len(markup := document.markup) <= _LARGEST_PAGE:
                    scopes = json.dumps(self._redacted(draft.scopes))
                    samples.append(Sample(step, self._redact(document.url), self._redact(markup), scopes))
            if self._room[step] <= 0 and not self._rare[step]:
                self.wanted.discard(step)
        return samples

    def _redacted(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._redacted(inner) for key, inner in value.items()}
        if isinstance(value, Pick):
            value = value._replace(label="")  # it may end in half a secret, and nothing needs it
        if isinstance(value, list | tuple):
            return [self._redacted(inner) for inner in value]
        return self._redact(value) if isinstance(value, str) else value


def _scopes_of(branch: Branch) -> dict[str, Place | None]:
    return {**branch.named, "": branch.scope}


def _has_a_locator(step: steps.Step) -> bool:
    return any(isinstance(part, MaybeLocator) and part.written for part in parts_of(step))


def _optional_fields(step: steps.Step) -> list[str]:
    return [name for name, spec in step.field_specs.items() if spec.written and (spec.optional or spec.all)]
