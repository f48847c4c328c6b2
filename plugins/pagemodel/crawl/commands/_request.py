"""`request`: sends a request, whose answer is the page."""

from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.novelty import seen_key
from pagemodel.crawl.branches.outcome import SkipReason
from pagemodel.crawl.commands._links import skip_if_seen
from pagemodel.crawl.commands.base import Command
from pagemodel.crawl.engines.requests import identity_of, sending_of
from pagemodel.crawl.links.errors_in_json import check_no_errors
from pagemodel.model import steps
from pagemodel.page.errors import Hopeless, Refused


class Request(Command[steps.Request]):
    """Sends the request that the model gives."""

    async def run(self, step: steps.Request, cursor: Cursor) -> None:
        sending = sending_of(step, cursor.node.id, cursor.lookup, cursor.branch.url)
        if step.only_new:
            await skip_if_seen(seen_key(cursor.context.secrets.without_tokens(identity_of(step, sending))), cursor)
        try:
            await cursor.send(sending)
        except Refused as refused:
            if refused.reason != SkipReason.ROBOTS:
                raise
            # Such a model may find nothing, so no check would tell that it never reads its input.
            if cursor.context.model.incremental and len(cursor.branch.order) == 1:
                repair = "if you are entitled to use this API, set `site: {robots: false}`"
                raise Hopeless(f"{refused}; {repair}", refused.url) from None
            raise Skipped(refused.reason) from None
        await check_no_errors(cursor)
