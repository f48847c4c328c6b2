"""`article`: sets an article's fields, with no selectors."""

import asyncio

from pagemodel.content.articles import read_article
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.outcome import SkipReason
from pagemodel.crawl.commands.base import Command
from pagemodel.crawl.fields.upgrade import ARTICLES_SINCE, note_reread
from pagemodel.crawl.links.stories import deliver_once, note_reading, notes_on_skipping
from pagemodel.model import steps
from pagemodel.page.files import refuse_workbook

_REREAD = ("title", "text", "published")  # the date is looked for about the title and the text


class Article(Command[steps.Article]):
    """Reads the page as an article. A field that is set already keeps its value."""

    async def run(self, step: steps.Article, cursor: Cursor) -> None:
        document = await cursor.document()
        refuse_workbook(document)
        if (article := document.cache.get("article")) is None:
            # Reading takes tens of milliseconds, in which the other pages in flight have to go on.
            article = document.cache["article"] = await asyncio.to_thread(read_article, document)
        cursor.runner.note_values(step.line, {"article": article.is_article})
        if not article.is_article:
            raise Skipped(SkipReason.NOT_AN_ARTICLE, notes_on_skipping(cursor, article, document))
        await deliver_once(cursor, article.url or document.url)
        branch = cursor.branch
        given = {name for name in branch.fields if branch.variables.get(name) is not None}
        values = {name: getattr(article, name) for name in step.sets_fields if name not in given}
        note_reading(cursor, article, document, wanted=values.keys() - step.fields, keeps_repeats=step.keep_repeats)
        for name in _REREAD:
            if name in values:
                note_reread(name, cursor, since=ARTICLES_SINCE)
        cursor.set(values, fields=True)
        cursor.note_read([article.title, article.text])
        cursor.runner.note_values(step.line, values)
