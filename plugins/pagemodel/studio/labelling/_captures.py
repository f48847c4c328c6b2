"""Opens a page under the editor's rules, and takes its picture and its blocks."""

import asyncio
import json
from typing import Any

from fastapi import HTTPException

from pagemodel.content.blocks.classifier import named_classifier
from pagemodel.content.blocks.clusters import split
from pagemodel.content.blocks.examples import words_of
from pagemodel.content.blocks.features import VERSION, features_of
from pagemodel.content.blocks.layout import Layout
from pagemodel.content.blocks.outline import Outline
from pagemodel.content.blocks.picture import measure_and_picture, place_in_picture
from pagemodel.crawl.branches.branch import Route
from pagemodel.errors import UsageError
from pagemodel.model import parse_model
from pagemodel.page.errors import PageError
from pagemodel.page.urls import address_of
from pagemodel.settings import settings
from pagemodel.studio._addresses import typed_address, unopened
from pagemodel.studio.editor.socket import editor_seat
from pagemodel.studio.editor.stage import pointable_page, studio_session
from pagemodel.studio.host import Host

MOST_BLOCKS = 2_000
_LONGEST_TEXT = 1_000
_MEASURING_SECONDS = 30


async def _look_at(host: Host, url: str) -> tuple[Layout, bytes]:
    model = parse_model(json.dumps({"steps": [{"goto": "${input}"}]}), "page.json")
    async with studio_session(host, model, (address_of(url).origin,)) as session:
        page = pointable_page(session.context)
        tab = session.tab_on(page)
        await tab.load(Route(url), model.timeout)
        if tab.view.document.kind != "html":
            raise PageError("it is not an HTML page")
        return await measure_and_picture(page, _MEASURING_SECONDS)


def capture(host: Host, given: str, classifier_name: str | None) -> dict[str, Any]:
    """The columns of a new labelled page. It blocks, and has a loop of its own."""
    url = typed_address(given)
    classifier = named_classifier(host.models_folder(), classifier_name)
    with editor_seat(host.database()) as is_seated:
        if not is_seated:
            raise HTTPException(
                429,
                f"All {settings.editor_sessions} of the editor's browsers are in use. Close an editor, or try later.",
            )
        try:
            layout, picture = asyncio.run(_look_at(host, url))
        except PageError as error:
            raise unopened(url, error) from None
    outline = Outline(layout)
    blocks = split(outline)
    if not blocks:
        raise UsageError("The page shows no text to label.")
    if len(blocks) > MOST_BLOCKS:
        raise UsageError(f"The page has {len(blocks):,} blocks; choose one with {MOST_BLOCKS:,} at most.")
    features = features_of(outline, blocks)
    places = [place_in_picture(layout, block) for block in blocks]
    described = [
        {
            "title": block.title,
            "text": block.text[:_LONGEST_TEXT],
            "rect": place or block.rect,
            "pictured": place is not None,
            "words": len(words_of(f"{block.title or ''} {block.text}")),
            "features": row.tolist(),
            "guess": bool(kept),
        }
        for block, place, row, kept in zip(blocks, places, features, classifier.keeps(features), strict=True)
    ]
    title = layout.title.replace("\0", "")[:300]
    return {"url": url, "title": title, "picture": picture, "feature_version": VERSION, "blocks": described}
