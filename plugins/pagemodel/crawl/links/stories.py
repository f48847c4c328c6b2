"""Where `only_new` links lead to an `article`, what is new is the story, under whichever URL."""

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.novelty import retried_key, seen_key
from pagemodel.crawl.branches.outcome import Note
from pagemodel.crawl.branches.program import Node
from pagemodel.model import steps


def leads_to_article(node: Node) -> bool:
    """Whether an `article` reads the page that this step opens."""
    later = node.next
    while later and isinstance(later.step, steps.Extract | steps.When | steps.Wait | steps.Find):
        later = later.next
    return later is not None and isinstance(later.step, steps.Article)


def story_of(url: str) -> str:
    from pagemodel.content.articles import story_url

    return story_url(url)


def _is_the_record(cursor: Cursor, article: Node | None) -> bool:
    """Whether the story's URL is the key of the one record that follows, so that a second reading adds nothing."""
    if article is None or not isinstance(article.step, steps.Article) or cursor.context.model.key != ("url",):
        return False
    return "url" not in cursor.branch.fields and article.next is not None and article.next.next is None


def open_once(cursor: Cursor, url: str) -> None:
    """A feed, the front page and a section all list one story. The first in page order wins anyway."""
    if _is_the_record(cursor, cursor.node.next):
        order = cursor.branch.order
        if cursor.context.opened_stories.setdefault(digest(story_of(url)), order) < order:
            raise Skipped("listed twice")


async def deliver_once(cursor: Cursor, canonical: str) -> None:
    """A link can be new although its story is not, which only the page's canonical address tells."""
    nodes = cursor.context.program.nodes
    if not any(getattr(node.step, "only_new", False) and _reaches(node, cursor.node) for node in nodes):
        return
    key = seen_key(story_of(canonical))
    if await cursor.context.seen([key, retried_key(key)]) == {key}:
        raise Skipped("seen before")
    cursor.outcome.notes.append(Note("new", key, [cursor.branch.id, cursor.branch.order]))


def _reaches(node: Node, article: Node) -> bool:
    later = node.next
    while later and later is not article:
        later = later.next
    return later is article
