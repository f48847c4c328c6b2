"""Opens one page in the browser, with the manners of a crawl."""

import json
from collections.abc import Sequence
from contextlib import AsyncExitStack
from datetime import UTC, datetime

from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.context import Context, Surroundings
from pagemodel.crawl.engines.dispatcher import Engines
from pagemodel.crawl.plan import Plan, first_branches, origins_of
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.model import parse_model
from pagemodel.page.browser.session import NoBrowser
from pagemodel.page.document import Document
from pagemodel.page.errors import PageError

# Looking into `>>>` makes the snapshot take the frames too.
_STEPS = [{"goto": "${input}"}, {"extract": {"framed": {"css": "iframe >>> html", "get": "tag", "all": True}}}]


async def _nothing_is_seen(_: Sequence[str]) -> set[str]:
    return set()


async def open_page(url: str, surroundings: Surroundings) -> Document:
    """Its snapshot once it has settled. Raises `PageError` if it cannot or may not be opened."""
    model, now = parse_model(json.dumps({"steps": _STEPS}), "page.json"), datetime.now(UTC)
    secrets = Secrets(model, surroundings.secrets)
    plan = Plan("page", model, "browser", now.date(), now, origins_of(model, [url], now.date(), secrets))
    context = Context(plan, surroundings, _nothing_is_seen)
    engines = Engines(context, 1, set())
    async with AsyncExitStack() as stack:
        stack.push_async_callback(context.close)
        stack.push_async_callback(engines.close)
        try:
            outcome = await engines.run(next(first_branches(model, [url], secrets)))
        except BranchFailed as failed:
            if isinstance(failed.error, NoBrowser):
                raise UsageError(f"{failed.error}. Check PAGEMODEL_WEBDRIVER_URL.") from None
            raise PageError(failed.failure.cause, url) from None
        if outcome.entry.reason or not (view := (await engines.idle_browser()).last_view):
            raise PageError(f"it was skipped ({outcome.entry.reason})", url)
        return view.document
