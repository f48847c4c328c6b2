"""Examples from a folder of saved pages and a file of their main texts."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError
from w3lib.encoding import html_to_unicode

from pagemodel.content.blocks._offline import offline_browser
from pagemodel.content.blocks.examples import Examples, labelled_by_text
from pagemodel.content.blocks.layout import Layout, measuring_script
from pagemodel.errors import UsageError
from pagemodel.page import WebDriver
from pagemodel.page.errors import PageError
from pagemodel.page.parser import MAX_PAGE_BYTES
from pagemodel.page.urls import absolute, is_web, site_of

_ENDINGS = (".html", ".htm", ".html.gz", ".htm.gz")
_EXAMPLE = '{"NAME": {"url": "https://…", "text": "…"}}'
_MOST_TEXT_BYTES = 1_000_000_000


class _Truth(BaseModel):
    """One entry of the file of main texts."""

    url: str | None = None
    title: str | None = None
    text: str | None


class _SavedPage(NamedTuple):
    """A page to learn from."""

    file: Path
    site: str
    main_text: str


def _read(path: Path, most: int) -> str:
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rb") as file:
            content = file.read(most + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{path} cannot be read: {error}") from None
    if len(content) > most:
        raise UsageError(f"{path} holds over {most // 10**6} MB")
    return html_to_unicode(None, content)[1]


def _first_file(*paths: Path) -> Path | None:
    return next(filter(Path.is_file, paths), None)


def _truths_in(texts: Path) -> dict[str, _Truth]:
    try:
        return TypeAdapter(dict[str, _Truth]).validate_json(_read(texts, _MOST_TEXT_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise UsageError(f"{texts}: {problem}; expected {_EXAMPLE}") from None


def _site_of(name: str, truth: _Truth, texts: Path) -> str:
    """A page without a `url` is a site of its own."""
    if not truth.url:
        return name
    url = absolute(truth.url) or ""
    if not is_web(url):
        raise UsageError(f"{texts}: the `url` of {name} is not a web address; give it whole, with https://")
    return site_of(url)


def _listed(folder: Path) -> list[_SavedPage]:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder of saved pages")
    stem = f"{folder.absolute()}.truth.json"
    texts = _first_file(Path(stem), Path(f"{stem}.gz"))
    if texts is None:
        raise UsageError(f"there is no {stem}; write the main text of each NAME.html there, as {_EXAMPLE}")
    pages = []
    for name, truth in _truths_in(texts).items():
        file = _first_file(*(folder / f"{name}{ending}" for ending in _ENDINGS))
        if file is None:
            raise UsageError(f"{texts} names {name}, but there is no {folder / name}.html")
        main_text = f"{truth.title or ''}\n{truth.text or ''}"
        pages.append(_SavedPage(file=file, site=_site_of(name, truth, texts), main_text=main_text))
    return pages


class _Measurer:
    """Measures pages. It starts a browser only for the first that is not in the cache."""

    def __init__(self, webdriver: Callable[[], WebDriver], cache: Path | None, stack: AsyncExitStack) -> None:
        self._webdriver = webdriver
        self._cache = cache
        self._stack = stack
        self._render: Callable[[str], Awaitable[dict[str, Any]]] | None = None

    async def measure(self, markup: str) -> Layout:
        if self._cache is None:
            return Layout.of(await self._rendered(markup))
        digest = hashlib.sha256((measuring_script() + markup).encode(errors="replace")).hexdigest()
        kept = self._cache / f"{digest}.json"
        if not kept.exists():
            report = await self._rendered(markup)
            kept.parent.mkdir(parents=True, exist_ok=True)
            draft = kept.with_suffix(".part")
            draft.write_text(json.dumps(report))
            draft.replace(kept)
        return Layout.of(json.loads(kept.read_bytes()))

    async def _rendered(self, markup: str) -> dict[str, Any]:
        if self._render is None:
            self._render = await self._stack.enter_async_context(offline_browser(self._webdriver()))
        return await self._render(markup)


async def saved_examples(
    folders: Sequence[Path], webdriver: Callable[[], WebDriver], cache: Path | None, tell: Callable[[str], None]
) -> list[Examples]:
    pages = [page for folder in folders for page in _listed(folder)]
    examples = []
    async with AsyncExitStack() as stack:
        measurer = _Measurer(webdriver, cache, stack)
        for number, page in enumerate(pages, 1):
            try:
                layout = await measurer.measure(_read(page.file, MAX_PAGE_BYTES))
            except (PageError, OSError) as error:
                raise UsageError(f"{page.file} could not be measured: {error}") from None
            examples.append(labelled_by_text(page.site, layout, page.main_text))
            if number % 100 == 0:
                tell(f"measured {number} of {len(pages)} pages")
    return examples
