"""Mistakes that only show when a model's parts are read together."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pagemodel.model.computed import unset_in_computed
from pagemodel.model.definition import After, Model
from pagemodel.model.fields import FieldSpec, Typed
from pagemodel.model.lines import inclusion_of
from pagemodel.model.locators import MaybeLocator, shapes_in
from pagemodel.model.setup import SetupTraits, value_named
from pagemodel.model.shape import Shape, suggestion
from pagemodel.model.step import Step
from pagemodel.model.templates import WATERMARK, references
from pagemodel.model.usage import (
    all_steps,
    flat_steps,
    names_set_by,
    own_references,
    parts_of,
    record_fields,
    references_in,
    watermark_fields,
)

MAX_STEPS = 500

Problem = tuple[int | str, str]  # a line or a top-level key, and the message

_RENDERED_GETTERS = ("visible_text", "rect", "screenshot")
_PLACES_FOR_SECRETS = "`fill`, `select`, `request`, a URL, `headers`, `auth` or `proxy`"
_INCREMENTAL = "`only_new`, `until`, `${run.since}` and `${run.highest.FIELD}`"
_SECRET = re.compile(r"\$\{\s*secret\.\w+\s*\}")
# A script with a `secret` of its own may well use that in a template literal.
_DECLARES_SECRET = re.compile(r"\b(?:const|let|var)\b[^;=\n]*\bsecret\b|\bsecret\b[\w\s,]*\)?\s*(?:=>|\)\s*\{)")


@dataclass
class _Known:
    """What the steps so far have set."""

    model: Model
    variables: set[str] = field(default_factory=lambda: {"input"})
    elements: set[str] = field(default_factory=lambda: {"page"})
    any_field: bool = False  # a table without `columns` names its fields at run time
    page_open: bool = False
    of_setup: set[str] = field(default_factory=set)  # each NAME that `${setup.NAME}` may have here
    in_setup: bool = False

    def copy(self) -> "_Known":
        return replace(self, variables=set(self.variables), elements=set(self.elements))

    def merge(self, other: "_Known") -> None:
        self.variables |= other.variables
        self.elements |= other.elements
        self.any_field |= other.any_field
        self.page_open |= other.page_open

    def add_results_of(self, step: Step) -> None:
        if name := step.sets_variable:
            self.variables.add(name)
            if step.names_element:
                self.elements.add(name)
        self.any_field |= step.sets_unknown_fields

    def has(self, name: str) -> bool:
        root = name.partition(".")[0]
        return name.startswith("run.") or self.any_field or name in self.variables or root in self.variables

    def is_secret(self, name: str) -> bool:
        """Whether it is kept like a secret. A field may be called `setup` or `totp`, and is then nothing special."""
        root = name.partition(".")[0]
        if root == name or root not in ("secret", "setup", "totp"):
            return False
        if root == "secret":
            return True
        if name in self.variables or root in self.variables:
            return False
        return not self.any_field or value_named(name) in self.of_setup


def problems(model: Model) -> Iterator[Problem]:
    """What keeps a model from running."""
    if len(all_steps(model)) > MAX_STEPS:
        yield "steps", f"a model may have {MAX_STEPS} steps; split it, or use `values` for steps that repeat"
        return
    yield from _sequence(model.setup, _Known(model, in_setup=True))
    leaves_a_page = SetupTraits.of(model).needs_browser
    known = _Known(model, page_open=leaves_a_page, of_setup=names_set_by(model.setup))
    yield from _sequence(model.steps, known)
    yield from _top_level_names(model)
    if not known.any_field:
        yield from _record_names(model)
    yield from _placement(model)
    if model.engine == "http":
        yield from browser_only(model)
    if model.incremental and model.keep == "current":
        yield "keep", f"{_INCREMENTAL} need `keep: all`, as a run no longer sees every record"
    if isinstance(model.schedule, After) and model.schedule.after == model.name:
        yield "schedule", "a model cannot run after itself"


def doubts(model: Model) -> Iterator[tuple[int, str]]:
    """What is most likely a mistake, though the model can run: each with its line."""
    for step in all_steps(model):
        script = step.script_source or ""
        if _DECLARES_SECRET.search(script):
            continue
        for spelled in dict.fromkeys(_SECRET.findall(script)):
            line = model.line_with(spelled, step.line)
            yield line, f"`{spelled}` is not filled in, as a script gets no secret; put it in {_PLACES_FOR_SECRETS}"


def _sequence(sequence: Sequence[Step], known: _Known) -> Iterator[Problem]:
    for step in sequence:
        known.page_open |= step.opened_url is not None
        if step.needs_page and not known.page_open:
            yield step.line, f"`{step.command}` needs a page; put a `goto` before it"
            known.page_open = True  # once is enough to say so
        known.page_open |= step.opens_page
        if not known.any_field:
            for words, message in unset_in_computed(step, {*known.variables, *step.own_variables}):
                yield known.model.line_with(words, step.line), message
        # A field may use the ones before it in the same `extract`.
        known.variables.update(step.own_variables, step.sets_fields)
        yield from _names_in_step(step, known)
        yield from _nested(step, known)
        known.add_results_of(step)


def _nested(step: Step, known: _Known) -> Iterator[Problem]:
    yield from _sequence(step.inner_steps, known.copy())
    after_ways = [known.copy() for _ in step.ways]
    for way, after in zip(step.ways, after_ways, strict=True):
        yield from _sequence(way, after)
        known.merge(after)


def _names_in_step(step: Step, known: _Known) -> Iterator[Problem]:
    is_shared = inclusion_of(step.line) is not None
    for part in parts_of(step):
        is_sent = step.takes_secrets and (part is step or not isinstance(part, MaybeLocator))
        for words, message in _names(part, known, secrets=is_sent, is_shared=is_shared):
            yield known.model.line_with(words, step.line), message
    for name in step.emitted_names:
        if name not in known.variables and not known.any_field:
            advice = suggestion(name, sorted(known.variables))
            yield step.line, f"`{name}` is not set before this `{step.command}`; {advice}"


def _top_level_names(model: Model) -> Iterator[Problem]:
    nothing = _Known(model, variables=set(), of_setup=names_set_by(model.setup))
    if any(map(value_named, references_in(model.site.model_copy(update={"headers": {}, "auth": None})))):
        yield "site", "`setup` itself goes through `proxy`, which therefore cannot hold `${setup.NAME}`"
    for key in ("setup", "site", "logged_out", "dismiss"):
        if any(map(WATERMARK.fullmatch, references_in(getattr(model, key)))):
            yield key, "`${run.since}` and `${run.highest.FIELD}` can be used only in `steps`"
    for key in ("site", "logged_out", "dismiss"):
        for part in shapes_in(getattr(model, key)):
            for _, message in _names(part, nothing, secrets=key == "site"):
                yield key, message


def _names(part: Shape, known: _Known, *, secrets: bool, is_shared: bool = False) -> Iterator[tuple[str, str]]:
    """Each name that cannot be used here: as the model spells it, and the message."""
    try:
        names = own_references(part)
    except ValueError as error:
        yield "${", str(error)
        return
    for name in names:
        spelled = f"${{{name}}}"
        if known.is_secret(name):
            if problem := _why_unset(name, known):
                yield spelled, f"`{spelled}` {problem}"
            elif not secrets or name in references(_selector_of(part)):
                yield spelled, f"`{spelled}` would be stored; a secret goes in {_PLACES_FOR_SECRETS}"
        elif not known.has(name) and not (isinstance(part, Typed) and name in part.computed_from):
            root = name.partition(".")[0]
            advice = suggestion(root, [*sorted(known.variables), "run.date", "secret"])
            if is_shared and not advice.startswith("did you mean"):
                advice = f"give it beside `use`, as in `with: {{{root}: VALUE}}`"
            yield spelled, f"`{spelled}` is not set here; {advice}"
    within = getattr(part, "within", None)
    if within is not None and within not in known.elements | known.variables:
        yield f"in: {within}", f"`in: {within}` names no element; {suggestion(within, sorted(known.elements))}"


def _why_unset(name: str, known: _Known) -> str | None:
    """Why a one-time code or a value of `setup` is not to be had here."""
    if name.startswith("totp.") and not known.in_setup:
        return "works only in `setup`, as other steps may be repeated with a code that is spent"
    wanted = value_named(name)
    if wanted is None or wanted in known.of_setup:
        return None
    if known.in_setup:
        return f"is for `steps` and `site`; inside `setup`, write `${{{wanted}}}`"
    return f"is not extracted in `setup`; {suggestion(wanted, sorted(known.of_setup))}"


def _selector_of(part: Shape) -> str:
    if isinstance(part, MaybeLocator) and part.written:
        return part.written.text
    if isinstance(part, Step):
        return part.scrolled_css or ""
    return ""


def _record_names(model: Model) -> Iterator[Problem]:
    fields = record_fields(model)
    for key, names in (("key", model.key), ("checks", model.checks.min_fill)):
        for name in names:
            if name not in fields:
                yield key, _is_no_field(name, fields)
    for step in model.steps:
        for name in watermark_fields([step]):
            if name not in fields:
                yield model.line_with(f"run.highest.{name}", step.line), _is_no_field(name, fields)


def _is_no_field(name: str, fields: Collection[str]) -> str:
    return f"`{name}` is not a field of the records; {suggestion(name, fields)}"


def _placement(model: Model) -> Iterator[Problem]:
    for step in model.setup:
        if step.forks or step.emits or step.inner_steps:
            yield step.line, f"`setup` takes no `{step.command}`; for a step that may not apply, use `optional: true`"
    for outer in all_steps(model):
        for step in flat_steps(outer.inner_steps):
            if step.skips_seen or step.stops_at_seen:
                yield step.line, f"`only_new` and `until` do not work inside `{outer.command}`"


def browser_only(model: Model) -> Iterator[Problem]:
    """The steps that `engine: http` cannot run."""
    for step in shapes_in(model.steps):
        if isinstance(step, Step) and _needs_a_browser(step):
            yield step.line, f"`{step}` needs a browser; use `engine: auto`"


def _needs_a_browser(step: Step) -> bool:
    if step.needs_browser or step.script_source or step.scrolled_css:
        return True
    return any(isinstance(part, FieldSpec) and part.get in _RENDERED_GETTERS for part in parts_of(step))
