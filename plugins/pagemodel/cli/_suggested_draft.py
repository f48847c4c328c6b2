"""Takes Suggest to a page, by its address or by a model's first steps, and words what it finds there."""

from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

from pagemodel.cli._report import printable, say
from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.plan import Input
from pagemodel.crawl.session import cursor_after
from pagemodel.errors import UsageError
from pagemodel.model import Model, load_model, parse_model, source
from pagemodel.model.shared_files import SharedFolder
from pagemodel.model.yaml_writer import as_comment, as_yaml, with_types
from pagemodel.suggest.drafts import suggest_draft
from pagemodel.suggest.faster import keeping_answers, may_have_an_api
from pagemodel.suggest.findings import Activity, Doubt, DoubtKind, Draft, Progress

HOW_TO_LOG_IN = (
    "a login is needed: write its steps as a model's `setup`, or press Log in in the studio's editor; "
    "then call `pagemodel suggest URL --from MODEL`"
)
_KEYS_OF_THE_WAY = (
    *("defaults", "input", "engine", "site", "browser", "timeout", "locale", "timezone"),
    *("setup", "logged_out", "dismiss"),
)
_COMMANDS_OF_THE_WAY = {"goto", "click", "hover", "fill", "select", "press", "wait", "script", "use"}
_LONGEST_DESCRIPTION = 200
_ACTIVITIES = {
    Activity.READING: "reading the list",
    Activity.TURNING: "trying its pager",
    Activity.SCROLLING: "scrolling it",
    Activity.OPENING: "opening a few items",
}
_DOUBTS = {
    DoubtKind.SHOWS_MORE: "{}, and no way to the rest was found; add a `paginate`",
    DoubtKind.BROKE_OFF: "walking the list failed: {}",
    DoubtKind.ITEMS_FAILED: "some items could not be read: {}",
    DoubtKind.ITEMS_LEFT_OUT: "“{}” looks like an item, and is not read; check `each`",
    DoubtKind.SHORT_FIRST_PAGE: "the first page gave {}; check that `each` takes any featured item",
    DoubtKind.ODD_ITEMS: "“{}” is read, and is unlike the other items; check `each`",
    DoubtKind.REPEATS: "the record “{}” was given twice; add a `key` if it is one item",
    DoubtKind.COLUMNS_LEFT_OUT: "these columns have no field: {}",
    DoubtKind.VALUES_LEFT_OUT: "no field reads “{}” and its like",
    DoubtKind.WARNED: "its trial gave a warning: {}",
    DoubtKind.OTHER_LIST: "the page may be about another list, which begins with “{}”",
    DoubtKind.MAY_BE_A_MENU: "the list that begins with “{}” may be only a menu",
    DoubtKind.LOGIN_FORM: "the page has a login form, and may show more after a login; see `--from`",
    DoubtKind.UNFINISHED: "the trial ran out of time, so the list may have more",
}


@dataclass(frozen=True)
class Way:
    """The part of a model that leads to a list's page."""

    data: dict[str, Any]
    path: Path | None = None  # of the model that it is taken from

    @classmethod
    def to(cls, url: str) -> Self:
        return cls({"steps": [{"goto": url}]})

    @classmethod
    def in_model(cls, path: Path, url: str | None) -> Self:
        """Its login and its manners, with the address if one is given, or else with its steps up to its list."""
        model = load_model(path)
        data = source.parse(model.text, is_json=path.suffix.lower() == ".json")
        steps: list[Any] = [{"goto": url}]
        if url is None:
            steps = list(takewhile(lambda step: not _COMMANDS_OF_THE_WAY.isdisjoint(step), data["steps"]))
        if not steps:
            raise UsageError(f"{path}: its steps do not begin by opening a page; give the page's address too")
        keys = {key: value for key, value in data.items() if key in _KEYS_OF_THE_WAY}
        return cls(with_types(keys | {"steps": steps}), path)

    @property
    def logs_in(self) -> bool:
        return bool(self.parsed().setup)

    def parsed(self, text: str | None = None) -> Model:
        """The way as a model, or a text that goes on from it."""
        text = text or as_yaml(self.data)
        if self.path is None:
            return parse_model(text)
        return parse_model(text, str(self.path.with_suffix(".yaml")), SharedFolder(self.path.parent))


@dataclass(frozen=True)
class Suggestion:
    """A draft as a model's text."""

    text: str
    may_have_an_api: bool


async def suggestion_at(way: Way, value: Input, surroundings: Surroundings) -> Suggestion:
    """Says how the trial goes, and what it leaves in doubt."""
    told: set[Activity] = set()

    async def tell(progress: Progress) -> None:
        if progress.activity not in told:
            told.add(progress.activity)
            say(_ACTIVITIES[progress.activity])

    async with cursor_after(way.parsed(), value, keeping_answers(surroundings)) as cursor:
        document = await cursor.document()
        title = cursor.context.secrets.redact(document.title)
        draft = await suggest_draft(cursor, tell)
    doubts = list(map(_worded, draft.doubts))
    for line in (_extent(draft), *doubts):
        say(line)
    # A title is the site's text, and must not be taken for a variable.
    head = {"description": title.replace("${", "$ {")[:_LONGEST_DESCRIPTION], "key": draft.key}
    data = {key: value for key, value in head.items() if value} | way.data
    data["steps"] = [*way.data["steps"], *draft.steps]
    return Suggestion(as_comment(doubts) + as_yaml(data), may_have_an_api(document))


def _worded(doubt: Doubt) -> str:
    return f"unsure: {printable(_DOUBTS[doubt.kind].format(doubt.detail))}"


def _extent(draft: Draft) -> str:
    pages = "1 page" if draft.pages == 1 else f"{draft.pages} pages"
    ending = "to the list's end" if draft.has_ended else "not to the list's end"
    return f"the draft was tried on {draft.records:,} records of {pages}, {ending}"
