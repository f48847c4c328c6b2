"""`blocks`: a branch per block of content on the rendered page."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pagemodel.content.blocks.layout import Part, measure
from pagemodel.crawl.branches.branch import Pick, Place, digest
from pagemodel.crawl.branches.cursor import Cursor, NothingListed
from pagemodel.crawl.branches.identity import label_of, listing
from pagemodel.crawl.branches.outcome import Note, NoteKind
from pagemodel.crawl.commands._items import not_met_yet
from pagemodel.crawl.commands.base import Children, Command
from pagemodel.crawl.fields.upgrade import BLOCKS_SINCE, note_reread
from pagemodel.errors import UsageError
from pagemodel.model import steps
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element, Value
from pagemodel.page.errors import Hopeless, NeedsBrowser, PageError

if TYPE_CHECKING:
    from pagemodel.content.blocks.clusters import Block


class _Content(NamedTuple):
    """A block that the classifier keeps."""

    block: "Block"
    part: Part
    was_kept: bool  # by the classifier of the older formats


class Blocks(Command[steps.Blocks]):
    """Splits the page into blocks, and makes a branch of each that a classifier takes for content."""

    async def run(self, step: steps.Blocks, cursor: Cursor) -> Children:
        found = await _required_content(step, cursor)
        keys = [digest(block.title, block.text) for block, *_ in found]
        for name in ("title", "text"):
            note_reread(name, cursor, since=BLOCKS_SINCE)  # the older ones joined the cells of a layout
        places = _Places(await cursor.document(), await cursor.scope(), cursor)
        ranks: Counter[str] = Counter()  # among equal blocks
        children = []
        for number, position in enumerate(await not_met_yet(cursor, [Value(key) for key in keys], keys)):
            block, part, was_kept = found[position]
            key = keys[position]
            label = label_of(Value(block.title or block.text.partition("\n")[0]))
            child = cursor.child((key, ranks[key]), number, label)
            ranks[key] += 1
            child.set({"title": block.title, "text": block.text}, fields=True)
            if not (was_kept or cursor.nested):
                cursor.outcome.notes.append(Note(NoteKind.UNDROPPED, "", child.order))
            if cursor.node.following is not None:
                child.scope = places.of(part, label)
            children.append(child)
        return children


async def _required_content(step: steps.Blocks, cursor: Cursor) -> list[_Content]:
    """None at all ends a list on a later page, and is a failure elsewhere unless the step is optional."""
    if cursor.list_page and cursor.list_page.later:
        if found := await _content(step, cursor):
            return found
        raise NothingListed
    if step.optional:
        return await _content(step, cursor)
    if found := await cursor.until(lambda: _content(step, cursor)):
        return found
    raise PageError("no block of the page looks like content; add `optional: true` if that is fine")


async def _content(step: steps.Blocks, cursor: Cursor) -> list[_Content]:
    # numpy is loaded only by the models that need it.
    from pagemodel.content.blocks.classifier import FORMER, load_classifier, named_classifier
    from pagemodel.content.blocks.clusters import split
    from pagemodel.content.blocks.features import features_of
    from pagemodel.content.blocks.outline import Outline

    try:
        classifier = named_classifier(Path(cursor.context.model.file).parent, step.classifier)
    except UsageError as error:
        raise Hopeless(str(error)) from None
    page = (await cursor.live()).page
    if page.engine == "http":
        raise NeedsBrowser("`blocks` measures the rendered page, which needs a browser; use `engine: auto`")
    scope = await cursor.scope()
    if isinstance(scope, Value) or (await cursor.document()).kind != "html":
        raise Hopeless("`blocks` reads an HTML page or an element of one, not JSON, XML or plain text")
    layout = await measure(page, scope if isinstance(scope, Element) else None, cursor.timeout)
    outline = Outline(layout)
    blocks = split(outline)
    features = features_of(outline, blocks)
    kept = formerly_kept = classifier.keeps(features)
    if cursor.context.has_history and not step.classifier:
        formerly_kept = load_classifier(FORMER).keeps(features)
    content = []
    dropped = []
    for block, is_kept, was_kept in zip(blocks, kept, formerly_kept, strict=True):
        if not layout.boxes[block.members[0]].inside:
            continue
        if is_kept:
            content.append(_Content(block, layout.parts[block.part], was_kept))
        elif was_kept:
            dropped.append(f"{block.title or ''} {block.text}")
    if dropped:
        cursor.outcome.notes.append(Note(NoteKind.DROPPED, cursor.context.secrets.redact_field(" ".join(dropped))))
    return content


class _Places:
    """Names a measured element by its content, as `each` would, so that a restored branch finds it again."""

    def __init__(self, document: Document, scope: Document | Element | Value, cursor: Cursor) -> None:
        self._document = document
        self._scope = cursor.branch.scope
        self._current = scope if isinstance(scope, Element) else document
        self._picks: dict[str, dict[int, Pick]] = {}

    def of(self, part: Part, label: str) -> Place:
        """An element that the current one does not hold, such as that one itself, leaves the scope as it is."""
        hosts = part.selector.split(" >>> ")
        for start in range(len(hosts)):  # the current element may be inside some of the shadow roots
            if pick := self._by_handle(" >>> ".join(hosts[start:])).get(part.handle):
                return (*self._scope, pick._replace(label=label))
        return self._scope

    def _by_handle(self, css: str) -> dict[int, Pick]:
        if css not in self._picks:
            selector = Selector("css", css)
            matches = listing(self._document, self._current, selector)
            self._picks[css] = {
                item.document.handles[item.node.mem_id]: Pick(selector, mark)
                for item, mark in zip(matches.items, matches.marks, strict=True)
                if isinstance(item, Element) and item.node.mem_id in item.document.handles
            }
        return self._picks[css]
