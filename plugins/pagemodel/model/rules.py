"""Mistakes that only show when a model's parts are read together."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pagemodel.model import steps
from pagemodel.model.blocks import Blocks
from pagemodel.model.definition import After, Model
from pagemodel.model.locators import MaybeLocator, shapes_in
from pagemodel.model.shape import Shape, suggestion
from pagemodel.model.templates import references
from pagemodel.model.usage import fields_set_by, flat_steps, own_references, parts_of, record_fields

MAX_STEPS = 500

Problem = tuple[int | str, str]  # a line or a top-level key, and the message
_NEEDS_NO_PAGE = (
    *(steps.Goto, steps.Values, steps.Fork, steps.Yield, steps.When),
    *(steps.Extract, steps.Collect, steps.Script, steps.Wait),
)
_NEEDS_A_BROWSER = (steps.Hover, steps.Fill, steps.Select, steps.Press, steps.Script, Blocks)
_TAKES_SECRETS = (steps.Goto, steps.Paginate, steps.Fill, steps.Select)


@dataclass
class _Known:
    """What the steps so far have set."""

    source: list[str]  # the model's lines
    variables: set[str] = field(default_factory=lambda: {"input"})
    elements: set[str] = field(default_factory=lambda: {"page"})
    any_field: bool = False  # a table without `columns` names its fields at run time
    page_open: bool = False

    def copy(self) -> "_Known":
        return replace(self, variables=set(self.variables), elements=set(self.elements))

    def line_with(self, words: str, step: steps.Step) -> int:
        lines = enumerate(self.source[step.line - 1 :], step.line)
        return next((number for number, text in lines if words in text), step.line)


def problems(model: Model) -> Iterator[Problem]:
    if sum(isinstance(part, steps.Step) for part in model.parts) > MAX_STEPS:
        yield "steps", f"a model may have {MAX_STEPS} steps; split it, or use `values` for steps that repeat"
        return
    source = model.text.splitlines()
    yield from _sequence(model.setup, _Known(source))
    known = _Known(source, page_open=bool(model.setup))
    yield from _sequence(model.steps, known)
    for key in ("site", "logged_out", "dismiss"):
        for part in shapes_in(getattr(model, key)):
            yield from ((key, message) for _, message in _names(part, _Known(source, set()), secrets=key == "site"))
    if not known.any_field:
        yield from _record_names(model)
    yield from _placement(model)
    if model.incremental and model.keep == "current":
        yield "keep", "`only_new` and `until` need `keep: all`, as a run no longer sees every record"
    if isinstance(model.schedule, After) and model.schedule.after == model.name:
        yield "schedule", "a model cannot run after itself"


def _sequence(sequence: steps.Steps, known: _Known) -> Iterator[Problem]:
    for step in sequence:
        opens = isinstance(step, steps.Goto) or (isinstance(step, steps.Paginate) and step.url is not None)
        if not (known.page_open or opens or isinstance(step, _NEEDS_NO_PAGE)):
            yield step.line, f"`{step.command}` needs a page; put a `goto` before it"
            opens = True
        known.page_open |= opens
        if isinstance(step, steps.Paginate):
            known.variables.add("page")
        # A field may use the ones before it in the same `extract`.
        known.variables |= fields_set_by(step).keys()
        for part in parts_of(step):
            for words, message in _names(part, known, secrets=isinstance(part, _TAKES_SECRETS)):
                yield known.line_with(words, step), message
        yield from _after(step, known)


def _after(step: steps.Step, known: _Known) -> Iterator[Problem]:
    match step:
        case steps.Fork():
            ways = [known.copy() for _ in step.paths]
            for path, way in zip(step.paths, ways, strict=True):
                yield from _sequence(path, way)
                known.variables |= way.variables
                known.elements |= way.elements
                known.any_field |= way.any_field
                known.page_open |= way.page_open
        case steps.Collect():
            yield from _sequence(step.steps, known.copy())
        case steps.Yield() if not known.any_field:
            for name in (name for name in step.names or () if name not in known.variables):
                yield step.line, f"`{name}` is not set before this `yield`; {suggestion(name, sorted(known.variables))}"
        case steps.Find() | steps.Each() | steps.Table() if step.name:
            known.elements.add(step.name)
            known.variables.add(step.name)
        case steps.Script() | steps.Values() if step.name:
            known.variables.add(step.name)
    known.any_field |= isinstance(step, steps.Table) and step.columns is None


def _names(part: Shape, known: _Known, *, secrets: bool) -> Iterator[tuple[str, str]]:
    """Each name that cannot be used here: as the model spells it, and the message."""
    try:
        names = own_references(part)
    except ValueError as error:
        yield "${", str(error)
        return
    selector = part.written.text if isinstance(part, MaybeLocator) and part.written else getattr(part, "scroll", None)
    for name in names:
        root, spelled = name.partition(".")[0], f"${{{name}}}"
        if root == "secret" and name != root:
            if not secrets or name in references(selector or ""):
                places = "`fill`, `select`, a URL, `headers` or `proxy`"
                yield spelled, f"`{spelled}` would be stored; a secret goes in {places}"
        elif not (name.startswith("run.") or known.any_field or {name, root} & known.variables):
            valid = [*sorted(known.variables), "run.date", "secret"]
            yield spelled, f"`{spelled}` is not set here; {suggestion(root, valid)}"
    within = getattr(part, "within", None)
    if within is not None and within not in known.elements | known.variables:
        yield f"in: {within}", f"`in: {within}` names no element; {suggestion(within, sorted(known.elements))}"


def _record_names(model: Model) -> Iterator[Problem]:
    fields = record_fields(model)
    for key, names in (("key", model.key), ("checks", model.checks.min_fill)):
        for name in (name for name in names if name not in fields):
            yield key, f"`{name}` is not a field of the records; {suggestion(name, fields)}"


def _placement(model: Model) -> Iterator[Problem]:
    for step in model.setup:
        if step.forks or isinstance(step, steps.Yield | steps.Collect):
            yield step.line, f"`setup` takes no `{step.command}`; for a step that may not apply, use `optional: true`"
    for collect in (part for part in model.parts if isinstance(part, steps.Collect)):
        for step in flat_steps(collect.steps):
            if getattr(step, "only_new", False) or getattr(step, "until", None):
                yield step.line, "`only_new` and `until` do not work inside `collect`"
    if model.engine == "http":
        yield from browser_only(model)


def browser_only(model: Model) -> Iterator[Problem]:
    """The steps that `engine: http` cannot run."""
    for step in (part for part in shapes_in(model.steps) if isinstance(part, steps.Step)):
        rendered = any(getattr(part, "get", None) in ("visible_text", "rect", "screenshot") for part in parts_of(step))
        scripted = getattr(step, "scroll", None) or (isinstance(step, steps.Wait) and step.script)
        if rendered or scripted or isinstance(step, _NEEDS_A_BROWSER):
            yield step.line, f"`{step}` needs a browser; use `engine: auto`"
