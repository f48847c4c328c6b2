"""Examples from a folder of saved pages and a file of their main texts."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from w3lib.encoding import html_to_unicode

from pagemodel.content.blocks.examples import Examples, labelled_by_text
from pagemodel.content.blocks.layout import Layout, measuring_script
from pagemodel.content.blocks.offline import offline_browser
from pagemodel.errors import UsageError
from pagemodel.page import WebDriver
from pagemodel.page.errors import PageError
from pagemodel.page.parser import MAX_PAGE_BYTES
from pagemodel.page.urls import absolute, is_web, site_of

_ENDINGS = (".html", ".htm", ".html.gz", ".htm.gz")
_MOST_TEXT_BYTES = 1_000_000_000


class _Truth(BaseModel):
    url: str | None = None
    title: str | None = None
    text: str | None


def _read(path: Path, most: int) -> str:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            content = file.read(most + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{path} cannot be read: {error}") from None
    if len(content) > most:
        raise UsageError(f"{path} holds over {most // 10**6} MB")
    return html_to_unicode(None, content)[1]


def _listed(folder: Path) -> list[tuple[Path, str, str]]:
    """Each page's file, site and main text."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder of saved pages")
    stem = f"{folder.absolute()}.truth.json"
    example = '{"NAME": {"url": "https://…", "text": "…"}}'
    if not (texts := next(filter(Path.is_file, (Path(stem), Path(f"{stem}.gz"))), None)):
        raise UsageError(f"there is no {stem}; write the main text of each NAME.html there, as {example}")
    try:
        truths = TypeAdapter(dict[str, _Truth]).validate_json(_read(texts, _MOST_TEXT_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{texts}: {': '.join([*map(str, first['loc']), first['msg']])}; expected {example}") from None
    pages = []
    for name, truth in truths.items():
        if not (file := next(filter(Path.is_file, (folder / f"{name}{ending}" for ending in _ENDINGS)), None)):
            raise UsageError(f"{texts} names {name}, but there is no {folder / name}.html")
        if truth.url and not is_web(absolute(truth.url) or ""):
            raise UsageError(f"{texts}: the `url` of {name} is not a web address; give it whole, with https://")
        site = site_of(absolute(truth.url) or "") if truth.url else name
        pages.append((file, site, f"{truth.title or ''}\n{truth.text or ''}"))
    return pages


def _kept_as(cache: Path, markup: str) -> Path:
    return cache / f"{hashlib.sha256((measuring_script() + markup).encode(errors='replace')).hexdigest()}.json"


async def saved_examples(
    folders: Sequence[Path], webdriver: Callable[[], WebDriver], cache: Path | None, tell: Callable[[str], None]
) -> list[Examples]:
    pages, examples = [page for folder in folders for page in _listed(folder)], []
    render: Callable[[str], Awaitable[dict[str, Any]]] | None = None
    async with AsyncExitStack() as stack:
        for number, (file, site, text) in enumerate(pages, 1):
            markup = _read(file, MAX_PAGE_BYTES)
            kept = cache and _kept_as(cache, markup)
            try:
                if kept and kept.exists():
                    report = json.loads(kept.read_bytes())
                else:
                    render = render or await stack.enter_async_context(offline_browser(webdriver()))
                    report = await render(markup)
                    if kept:
                        kept.parent.mkdir(parents=True, exist_ok=True)
                        kept.with_suffix(".part").write_text(json.dumps(report))
                        kept.with_suffix(".part").replace(kept)
                examples.append(labelled_by_text(site, Layout.of(report), text))
            except (PageError, OSError) as error:
                raise UsageError(f"{file} could not be measured: {error}") from None
            if number % 100 == 0:
                tell(f"measured {number} of {len(pages)} pages")
    return examples
