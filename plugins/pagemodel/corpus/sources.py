"""The files that a source stands for: a file, a folder, a pattern, a URL or one of Common Crawl's lists."""

import gzip
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from pagemodel.errors import UsageError
from pagemodel.settings import settings
from pagemodel.storage import file_system, reaching

if TYPE_CHECKING:
    import sqlalchemy as sa

_ARCHIVE = re.compile(r"(?i)\.(warc|wet|wat|arc)(\.gz)?$")
_MAX_LIST_BYTES = 64_000_000
_PATIENCE_SECONDS = 120


class Source(NamedTuple):
    location: str
    name: str  # the same in every load, even where the location is a temporary copy
    follows_redirects: bool = True

    def reach(self) -> tuple[Any, str]:
        """Its file system, and its path there."""
        import aiohttp

        options: dict[str, Any] = {}
        if _is_http(self.location):
            timeout = aiohttp.ClientTimeout(sock_connect=_PATIENCE_SECONDS, sock_read=_PATIENCE_SECONDS)
            client = {"timeout": timeout, "raise_for_status": _refuse_all_but_content}
            options = {"block_size": 0, "allow_redirects": self.follows_redirects, "client_kwargs": client}
        with reaching(self.name):
            return file_system(self.location, **options)


async def _refuse_all_but_content(response: Any) -> None:
    if response.status >= 300:
        response.release()
        raise OSError(f"the server answers {response.status}")


def _is_http(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def _settled(location: str) -> str:
    location = location.removeprefix("file://")
    return location if "://" in location else os.path.realpath(Path(location).expanduser())


def source_at(location: str, *, confined: bool = False) -> Source:
    """A confined one must lie under a prefix that an administrator allows."""
    settled = _settled(location)
    if confined:
        given = settings.corpus_sources if settings.is_set("CORPUS_SOURCES") else [settings.commoncrawl_data_url]
        allowed = tuple(_settled(prefix.strip()).rstrip("/") + "/" for prefix in given)
        if re.search(r"\.\.|::|[\\\x00-\x1f]", unquote(settled)) or not f"{settled}/".startswith(allowed):
            raise UsageError(f"{location} is not under a prefix in PAGEMODEL_CORPUS_SOURCES; ask an administrator")
    # A password or a signature in a URL stays out of messages and tables.
    name = re.sub(r"(?<=://)[^/]*@|(?i:\?.*(signature|token|sig)=.*)", "", settled)
    return Source(settled, name, follows_redirects=not confined)


def may_name_a_crawl(text: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*", text) is not None and not (_ARCHIVE.search(text) or text.endswith(".gz"))


def crawl_sources(name: str, open_database: Callable[[], "sa.Engine"], stack: ExitStack) -> list[Source]:
    from pagemodel.store.ledger.archives import archive_files

    if not (files := stack.enter_context(archive_files(name, open_database))):
        raise UsageError(f"{name}: no such file or folder, and no such run or model with `archive: true`")
    return [Source(file, f"run:{Path(file).name}") for file in files]


def file_sources(text: str, *, confined: bool = False) -> list[Source]:
    given = source_at(text, confined=confined)
    system, path = given.reach()
    with reaching(given.name):
        if _is_http(text) or system.isfile(path):
            found = list(_listed(given)) if path.endswith(".paths.gz") else [given.location]
        else:
            matches = [path] if system.isdir(path) else system.glob(path)
            found = [system.unstrip_protocol(file) for file in _archives_among(system, matches)]
    if not found:
        raise UsageError(f"{text}: there is no such file, and no WARC, WET, WAT or ARC file in such a folder")
    return [source_at(location, confined=confined) for location in found]


def _archives_among(system: Any, paths: Iterable[str]) -> Iterator[str]:
    for path in sorted(paths):
        if not system.isdir(path):
            yield path
            continue
        yield from (file for file in sorted(system.find(path)) if _ARCHIVE.search(file) and "/._" not in file)


def _listed(source: Source) -> Iterator[str]:
    system, path = source.reach()
    with system.open(path, "rb") as stream:
        content = gzip.GzipFile(fileobj=stream).read(_MAX_LIST_BYTES + 1)
    if len(content) > _MAX_LIST_BYTES:
        raise UsageError(f"{source.name} is longer than the limit of {_MAX_LIST_BYTES // 10**6} MB; split it")
    for line in filter(None, map(str.strip, content.decode("utf-8-sig").splitlines())):
        yield line if "://" in line else f"{settings.commoncrawl_data_url}/{line}"
