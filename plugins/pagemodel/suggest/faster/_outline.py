"""What a model does, as far as requests can do the same: one list at most, and one record for each item."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from pagemodel.crawl.engines.requests import reads_only_answers
from pagemodel.model import Model, steps
from pagemodel.model.fields import Typed
from pagemodel.model.lines import located
from pagemodel.model.step import Step
from pagemodel.model.usage import references_in

# These only lead to what is read, so the page's requests show all that they do.
_LEADING = ("goto", "find", "click", "hover", "fill", "select", "press", "wait")
_LISTING = ("each", "table", "follow")


class NoOffer(Exception):
    """No model can be offered. The message says why."""


@dataclass
class Outline:
    """The parts of a model that its faster twin has to match."""

    pager: steps.Paginate | None = None
    listing: Step | None = None
    depth: int = 1  # how many choices lead to an item, the input among them
    specs: dict[str, Typed] = field(default_factory=dict)  # by field
    opens_items: bool = False
    opened_fields: set[str] = field(default_factory=set)  # that are read once the item has been opened
    references: list[str] = field(default_factory=list)  # the variables that decide which pages are read

    @classmethod
    def of(cls, model: Model) -> Self:
        """Raises `NoOffer` for a model whose steps decide more than samples can show."""
        if model.engine == "http" or reads_only_answers(model):
            raise NoOffer("the model uses no browser as it is")
        if model.incremental:
            raise NoOffer("the model leaves out what earlier runs have seen, which requests would not know again")
        outline = cls()
        for step in model.steps:
            if not outline._takes(step, is_last=step is model.steps[-1]):
                raise NoOffer(located(model.file, step.line, f"`{step}` cannot be turned into requests"))
        if outline.pager and not outline.listing:
            raise NoOffer("the model's `paginate` has no `each`, `table` or `follow` after it")
        if any(name.startswith(("secret.", "setup.")) for name in outline.references):
            raise NoOffer("its steps use a secret, which would be written into the model; log in by `setup`")
        return outline

    def _takes(self, step: Step, *, is_last: bool) -> bool:
        if isinstance(step, steps.Extract):
            self._note_fields(step.fields)
            return True
        if step.emits:
            return is_last
        self.references += [name for name in references_in(step) if name not in self.references]
        if isinstance(step, steps.Follow) and (step.include or step.exclude):
            return False
        if self.listing:
            self.opens_items |= step.acts or step.opens_page
            is_items_link = step.command == "follow" and self.listing.command != "follow"
            return is_items_link or step.command in _LEADING
        return self._leads_to_items(step)

    def _leads_to_items(self, step: Step) -> bool:
        if isinstance(step, steps.Paginate) and self.depth == 1:
            self.pager = step
        elif step.command in _LISTING:
            self.listing = step
            self.opens_items = step.opens_page
            self._note_fields(getattr(step, "columns", None) or {})
        elif step.command != "response":
            return step.command in _LEADING
        self.depth += 1
        return True

    def _note_fields(self, specs: Mapping[str, Typed]) -> None:
        self.specs |= specs
        if self.opens_items:
            self.opened_fields.update(specs)
