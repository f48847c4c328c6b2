"""Links that lead to an `article`. What is new there is the story, under whichever URL."""

from collections.abc import Collection

from pagemodel.content.articles import Article, is_a_notice, story_url
from pagemodel.content.articles.filing import Filing
from pagemodel.content.articles.lists import filing_by_list
from pagemodel.content.articles.repeats import digest_of, story_in
from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.novelty import link_key, retried_key
from pagemodel.crawl.branches.outcome import Note, NoteKind, SkipReason
from pagemodel.crawl.branches.program import Node
from pagemodel.crawl.readings import Reading
from pagemodel.model import steps
from pagemodel.page.document import Document, Item
from pagemodel.page.urls import address_of


def leads_to_article(node: Node) -> bool:
    """Whether an `article` reads the page that this step opens."""
    for later in node.later():
        if not later.step.passes_page_on:
            return isinstance(later.step, steps.Article)
    return False


def _is_the_record(cursor: Cursor, article: Node | None) -> bool:
    """Whether the story's URL is the key of the one record that follows, so that a second reading adds nothing."""
    if article is None or not isinstance(article.step, steps.Article) or cursor.context.model.key != ("url",):
        return False
    return "url" not in cursor.branch.fields and article.next is not None and article.next.next is None


def open_once(cursor: Cursor, url: str) -> None:
    """A feed, the front page and a section all list one story. The first in page order wins anyway."""
    if _is_the_record(cursor, cursor.node.next):
        order = cursor.branch.order
        if cursor.context.opened_stories.setdefault(digest(story_url(url)), order) < order:
            raise Skipped(SkipReason.LISTED_TWICE)


async def deliver_once(cursor: Cursor, canonical: str) -> None:
    """A link can be new although its story is not, which only the page's canonical address tells."""
    nodes = cursor.context.program.nodes
    if not any(node.step.skips_seen and cursor.node in node.later() for node in nodes):
        return
    key = link_key(story_url(canonical), cursor.context.secrets)
    if await cursor.context.seen([key, retried_key(key)]) == {key}:
        raise Skipped(SkipReason.SEEN_BEFORE)
    cursor.note_new(key, cursor.branch)


def note_filing(cursor: Cursor, story: str, link: Item) -> None:
    """Every list notes what it says of a story, since only one of them opens it."""
    filing = filing_by_list(link)
    if any(filing):
        cursor.outcome.notes.append(Note(NoteKind.FILED, _as_stored(story, cursor), _masked(filing, cursor)))


def note_reading(
    cursor: Cursor, article: Article, document: Document, *, wanted: Collection[str], keeps_repeats: bool
) -> None:
    """`wanted` are the fields that a list may fill where the page has not."""
    secrets = cursor.context.secrets
    text = secrets.redact_field(article.text)
    story = story_in(article.title, text, article.structure)
    if keeps_repeats or document.kind != "html":
        story = story._replace(paragraphs=[])
    route = cursor.branch.route
    reading = Reading(
        url=_as_stored(article.url or document.url, cursor),
        text=digest_of(text),
        link=_as_stored(story_url((route and route.url) or document.url), cursor),
        story=story,
        filing=_masked(article.filing, cursor),
        wanted=tuple(sorted(wanted)),
    )
    site = secrets.redact(address_of(document.url).origin)
    cursor.outcome.notes.append(Note(NoteKind.ARTICLE, site, reading))


def notes_on_skipping(cursor: Cursor, article: Article, document: Document) -> list[Note]:
    """If an older format stored this page, its removal is no news, unless a notice has taken its place."""
    if is_a_notice(article.title, article.text):
        return []
    urls = {article.url or document.url, document.url}
    return [Note(NoteKind.LISTING, cursor.context.secrets.redact_field(url)) for url in sorted(urls)]


def _as_stored(url: str, cursor: Cursor) -> str:
    """The digest of a URL as a record has it."""
    return digest_of(cursor.context.secrets.redact_field(url))


def _masked(filing: Filing, cursor: Cursor) -> Filing:
    mask = cursor.context.secrets.redact_field
    return Filing.of(map(mask, filing.sections), map(mask, filing.tags))
