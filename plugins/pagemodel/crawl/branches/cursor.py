"""A branch while it runs: what a command can read, do and emit."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, TypeVar

from pagemodel.crawl.branches.branch import OPENING, Branch, Move, Place, Route, Sending, digest
from pagemodel.crawl.branches.bulk import Trail
from pagemodel.crawl.branches.choices import Choice
from pagemodel.crawl.branches.identity import Listing, carried_over, listing, resolve, standings_of
from pagemodel.crawl.branches.outcome import BranchState, Entry, Note, NoteKind, Outcome
from pagemodel.crawl.branches.program import MAX_STAGES, Node
from pagemodel.crawl.context import Context
from pagemodel.crawl.engines.requests import Draft, resolved
from pagemodel.crawl.engines.tab import Tab, hiding_holders
from pagemodel.crawl.lists.batches import MetItems
from pagemodel.crawl.lists.endless import UnwalkedList
from pagemodel.model.locators import Locator, MaybeLocator, Selector
from pagemodel.model.step import ElementStep
from pagemodel.model.templates import Lookup, fill_text
from pagemodel.page.document import Conduct, Document, Element, Item, Value
from pagemodel.page.errors import Hopeless, PageError
from pagemodel.page.fetched import AnswersMet
from pagemodel.page.interface import Reach, View
from pagemodel.page.time_limit import without_stalling

Found = TypeVar("Found")


class Skipped(Exception):
    """Ends a branch without failing it. The run's report counts it under this reason. Only these notes are kept."""

    def __init__(self, reason: str, notes: Sequence[Note] = ()) -> None:
        super().__init__(reason)
        self.reason = reason
        self.notes = notes


class NothingListed(Exception):
    """A later page of a list has no items, so the steps after it have nothing to do."""


class Runner(Protocol):
    """The interpreter, as commands see it."""

    context: Context
    # For `auto`: the pages that were read, the kinds of result that they gave, and the markup judged as shown or not.
    views: set[View]
    features: set[str]
    styled: set[str]
    conducts: list[Conduct]  # of the pages in a browser
    may_hold_links: bool  # whether a click may leave its link's page to a branch of its own
    unwalked: list[UnwalkedList]  # to be scrolled once the turn is over

    @property
    def open_routes(self) -> list[Route]: ...

    async def tab(self, branch: Branch) -> Tab: ...

    async def log_in_again(self, branch: Branch) -> None: ...

    def note_element(self, field: str, element: Element) -> None: ...

    def note_values(self, line: int, values: dict[str, Any]) -> None: ...

    async def advance(self, cursor: "Cursor") -> None: ...


@dataclass
class ListPage:
    """What the steps after a `paginate` found on one of its pages."""

    later: bool  # than the first
    met: MetItems | None = None  # in a growing list
    scroller: Element | None = None
    scrolls: bool = False
    until_seen: bool = False
    items: list[str] | None = None  # set by the first array command
    list_name: str | None = None  # under `until: seen`
    is_new: dict[str, bool] | None = None  # for each item, under `until: seen`
    read: list[Any] = field(default_factory=list)
    # What the first `each`, `table` or `follow` looked for, and found before anything was left out.
    document: Document | None = None
    place: Place = ()
    selector: Selector | None = None
    empty: Locator | None = None
    is_optional: bool = False
    matches: Sequence[Item] = ()
    inner_items: int = 0  # choices of the array commands after that one
    is_outgrown: bool = False  # whether scrolling has added items since
    answers_met: AnswersMet | None = None  # by a `response`: on the earlier pages, and then with this one
    answers: Trail = field(default_factory=Trail)  # their keys
    is_repeated: bool = False  # whether it has no items because all were met before


@dataclass(slots=True)
class Cursor:
    """A running branch, with its page and what it has given so far. A command works through it."""

    runner: Runner
    branch: Branch
    outcome: Outcome
    view: View | None = None
    inline: bool = False  # it runs inside its parent's turn, so it must leave the page as it is
    nested: bool = False  # inside a `collect`
    page: ListPage | None = None
    failed_field: str | None = None  # that an `extract` could not read, for the editor to mend

    @property
    def context(self) -> Context:
        return self.runner.context

    @property
    def node(self) -> Node:
        assert self.branch.node is not None
        return self.context.program.nodes[self.branch.node]

    @property
    def timeout(self) -> float:
        return self.node.step.timeout or self.context.model.timeout

    @property
    def lookup(self) -> Lookup:
        return self.context.lookup(self.branch.variables)

    @property
    def is_inside_an_item(self) -> bool:
        return any(pick.mark for pick in self.branch.scope)

    @property
    def list_page(self) -> ListPage | None:
        """The page of a `paginate` whose items no array command has listed yet."""
        if self.page is not None and self.page.items is None:
            return self.page
        return None

    def fill(self, template: str) -> str:
        """A key's text with this branch's variables filled in."""
        return fill_text(template, self.lookup)

    # Giving

    def set(self, values: Mapping[str, Any], *, fields: bool = False) -> None:
        """Set variables. With `fields`, they are fields of the record too."""
        self.branch.set(values, fields=fields)

    def note_read(self, value: Any) -> None:
        """Tell a `paginate` what was read, since it ends when that repeats."""
        if self.page:
            self.page.read.append(value)

    def note_new(self, key: str, branch: Branch) -> None:
        """A link or item that no earlier run has delivered. It will be, once all under that branch is done."""
        self.outcome.notes.append(Note(NoteKind.NEW, key, [branch.id, branch.order]))

    def child(self, key: object, position: int, label: str, *, enter: Choice | None = None) -> Branch:
        """The branch of one choice. With `enter`, this command is asked to enter it when its turn comes.

        `key` tells it from its siblings on every try, `position` orders the records, and `label` is for people.
        """
        node = self.node
        child = self.branch.copy()
        child.id = digest(child.id, node.id, key)
        child.order = (*child.order, position)
        if label:
            child.labels = (*child.labels, self.context.secrets.redact(label))
        child.choice = enter
        child.node = node.id if enter else node.following
        child.yields = child.tries = 0
        child.stage = min(child.stage + node.fans_out, MAX_STAGES - 1)
        return child

    def skip(self, child: Branch, reason: str) -> None:
        self.outcome.children.append(Entry(child, BranchState.SKIPPED, reason))

    # Reading

    async def live(self) -> Tab:
        """The tab, showing this branch's page."""
        tab = await self.runner.tab(self.branch)
        if self.branch.route is None:
            self.branch.route = Route(None)
        if self.view is None or tab.route != self.branch.route:
            await tab.reach(self.branch.route, self.timeout)
            await tab.draw(self.branch.scope, self.timeout)
        self._show(tab)
        return tab

    def _show(self, tab: Tab) -> None:
        self.view = tab.view
        self.branch.url = tab.url
        self.branch.state = tab.view.state.changes_from(tab.base)
        if tab.view.is_answer:
            return
        if tab.page.engine != "browser":
            self.runner.views.add(tab.view)
        elif tab.view.document.conduct not in self.runner.conducts[-1:]:
            self.runner.conducts.append(tab.view.document.conduct)

    async def document(self) -> Document:
        """The snapshot of this branch's page."""
        if self.view is None:
            await self.live()
        assert self.view is not None
        return self.view.document

    async def until(self, found: Callable[[], Awaitable[Found]], timeout: float | None = None) -> Found:
        """What is found now or, failing that, before the step's time is up."""
        if result := await found():
            return result
        tab = await self.live()

        async def look() -> Found:
            await tab.dismiss(self.timeout)
            self._show(tab)
            return await found()

        patience = self.context.patience
        if not patience.lasts_for(self.node.id):
            return await look()
        result = await tab.until(look, timeout or self.timeout)
        if tab.can_change:
            patience.note_wait(self.node.id, helped=bool(result))
        return result

    def place(self, within: str | None) -> Place:
        """Where the element is that a step's `in` names. Without one, the current element."""
        if within is None:
            return self.branch.scope
        if within == "page":
            return ()
        if (place := self.branch.named.get(within)) is None:
            raise Hopeless(f"the element named `{within}` is not on this page")
        return place

    async def scope(self, within: str | None = None) -> Document | Item:
        """The element, value or page that a step's locators search in."""
        if within not in (None, "page") and within not in self.branch.named and within in self.branch.variables:
            value = self.branch.variables[within]
            return Value(value, from_json=not isinstance(value, str))
        place = self.place(within)
        if (scope := resolve(await self.document(), place)) is not None:
            return scope

        await (await self.live()).draw(place, self.timeout)
        await self.live()

        async def again() -> Document | Item | None:
            return resolve(await self.document(), place)

        if (scope := await self.until(again)) is None:
            raise PageError(f"the item “{place[-1].label}” is no longer on the page")
        return scope

    async def matches(self, locator: MaybeLocator) -> Listing:
        """What a locator matches now, which may be nothing."""
        scope = await self.scope(locator.within)
        selector = locator.selector(self.lookup)
        return await without_stalling(selector, partial(listing, await self.document(), scope, selector))

    async def unroll(self, items: Callable[[], Awaitable[Sequence[Item]]], reach: Reach) -> None:
        """Gets all of a list that draws only what is in view."""
        assert self.view is not None
        if hiding_holders(self.view, await items()):
            tab = await self.live()
            if holders := hiding_holders(tab.view, await items()):
                await tab.unroll(holders, reach, self.timeout)
            self._show(tab)

    def ask_for_second_look(self, why: str) -> None:
        self.context.second_looks.ask_for(self.branch.id, why)

    async def required(self, locator: MaybeLocator) -> Listing:
        """What a locator matches, once it does. The branch fails if the step's time runs out first."""

        async def found() -> Listing | None:
            matches = await self.matches(locator)
            return matches if matches.items else None

        if (matches := await self.until(found)) is None:
            raise self.absent(locator)
        return matches

    async def find(self, step: ElementStep) -> Listing:
        """What a step's locator matches. That is waited for, and is required, unless the step is optional."""
        if step.optional:
            return await self.matches(step)
        return await self.required(step)

    def absent(self, locator: MaybeLocator) -> PageError:
        return PageError(f"nothing matches `{locator.selector(self.lookup)}`")

    def visible(self, item: Item) -> bool:
        if isinstance(item, Element) and item.document.hidden is None:
            # Style sheets decide this, so HTTP is trusted only with markup that a browser has judged.
            parent = item.node.parent
            self.runner.styled.add(f"{item.attribute('class')} in {parent and parent.attrs.get('class')}")
        return item.visible

    async def shows(self, locator: MaybeLocator) -> bool:
        return any(map(self.visible, (await self.matches(locator)).items))

    # Acting

    def resolve_url(self, reference: str) -> str:
        return resolved(reference, self.branch.url)

    async def open(self, url: str, *, linked: bool = False) -> None:
        """Go to another page. If it is `linked`, this one is the referrer."""
        branch = self.branch
        referrer = branch.url if linked else None
        if branch.route and not self.context.surroundings.shortcuts:
            await self.move(Move(OPENING, argument=f"{url} {referrer or ''}"))
        else:
            await self._load(Route(url, branch.state, referrer))
        self._leave_scope()

    async def send(self, sending: Sending) -> None:
        """Send a request of the model's. Its answer is the page."""
        draft = Draft(sending, self.context)
        await self._load(Route(draft.concealed(draft.url), self.branch.state, request=sending))
        self._leave_scope()

    async def _load(self, route: Route) -> None:
        tab = await self.runner.tab(self.branch)
        self.view = None
        self.branch.url = route.url
        await tab.load(route, self.timeout)
        self.branch.route = route
        self._show(tab)

    def _leave_scope(self) -> None:
        self.branch.scope = ()
        self.branch.named = dict.fromkeys(self.branch.named)

    async def move(self, move: Move) -> Any:
        """Do something to the page. The scope stays on its element, unless that takes it away."""
        branch = self.branch
        tab = await self.live()
        await self.scope()
        await tab.draw(move.place, self.timeout)
        before = tab.view
        scope = standings_of(branch.scope, before.document)
        named = {name: standings_of(place, before.document) for name, place in branch.named.items()}
        result = await tab.play(move)
        branch.route = tab.route
        if before.stitched:
            await tab.draw(branch.scope, self.timeout)
        self._show(tab)
        after = tab.view.document
        if after.url != before.url and tab.view.loaded_from is not None:
            self._leave_scope()
        else:
            branch.scope = carried_over(scope, after) or ()
            branch.named = {name: carried_over(standings, after) for name, standings in named.items()}
        return result
