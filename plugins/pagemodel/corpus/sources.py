"""The files that a source stands for: a file, a folder, a pattern, a URL or one of Common Crawl's lists."""

import gzip
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from pagemodel.corpus._http_sources import http_options, patiently
from pagemodel.errors import UsageError
from pagemodel.settings import settings
from pagemodel.storage import file_system, reaching

if TYPE_CHECKING:
    import sqlalchemy as sa

_ARCHIVE = re.compile(r"(?i)\.(warc|wet|wat|arc)(\.gz)?$")
_WAY_OUT = re.compile(r"\.\.|::|[\\\x00-\x1f]")  # of an allowed prefix
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@|(?i:\?.*(signature|token|sig)=.*)")
_MAX_LIST_BYTES = 64_000_000


class Source(NamedTuple):
    """One archive file, local or remote."""

    location: str
    name: str  # the same in every load, even where the location is a temporary copy
    follows_redirects: bool = True

    def reach(self) -> tuple[Any, str]:
        """Its file system, and its path there."""
        with reaching(self.name):
            if _is_http(self.location):
                return file_system(self.location, allow_redirects=self.follows_redirects, **http_options(self.location))
            return file_system(self.location)

    def open(self) -> Any:
        """A stream of its bytes."""
        system, path = self.reach()
        return system.open(path, "rb")


def _is_http(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def _settled(location: str) -> str:
    """A URL as it is, and a local path made absolute, with its links followed."""
    location = location.removeprefix("file://")
    if "://" in location:
        return location
    return os.path.realpath(Path(location).expanduser())


def source_at(location: str, *, confined: bool = False) -> Source:
    """The source at a path or URL. A `confined` one must lie under a prefix that an administrator allows."""
    settled = _settled(location)
    if confined and not _is_allowed(settled):
        raise UsageError(f"{location} is not under a prefix in PAGEMODEL_CORPUS_SOURCES; ask an administrator")
    name = _CREDENTIALS.sub("", settled)  # which stay out of messages and tables
    return Source(location=settled, name=name, follows_redirects=not confined)


def _is_allowed(settled: str) -> bool:
    if _WAY_OUT.search(unquote(settled)):
        return False
    prefixes = settings.corpus_sources if settings.is_set("CORPUS_SOURCES") else [settings.commoncrawl_data_url]
    folders = tuple(_settled(prefix.strip()).rstrip("/") + "/" for prefix in prefixes)
    return f"{settled}/".startswith(folders)


def may_name_a_crawl(text: str) -> bool:
    """Whether the text could be a model's name or a run's id, rather than a file's."""
    if _ARCHIVE.search(text) or text.endswith(".gz"):
        return False
    return re.fullmatch(r"\w[\w.-]*", text) is not None


def crawl_sources(name: str, open_database: Callable[[], "sa.Engine"], stack: ExitStack) -> list[Source]:
    """The archive of a run, or of a model's newest recorded one. Its files last as long as the stack."""
    from pagemodel.store.ledger.archives import archive_files

    files = stack.enter_context(archive_files(name, open_database))
    if not files:
        raise UsageError(f"{name}: no such file or folder, and no such run or model with `archive: true`")
    return list(map(run_source, files))


def run_source(file: str) -> Source:
    """A local file of a run's archive."""
    return Source(file, f"run:{Path(file).name}")


def file_sources(text: str, *, confined: bool = False) -> list[Source]:
    """The files of a path, a folder, a pattern, a URL or a `.paths.gz` list."""
    given = source_at(text, confined=confined)
    system, path = given.reach()
    with reaching(given.name):
        is_one_file = _is_http(text) or system.isfile(path)
        if not is_one_file:
            found = [system.unstrip_protocol(file) for file in _archives_at(system, path)]
        elif path.endswith(".paths.gz"):
            found = list(_listed(given))
        else:
            found = [given.location]
    if not found:
        raise UsageError(f"{text}: there is no such file, and no WARC, WET, WAT or ARC file in such a folder")
    return [source_at(location, confined=confined) for location in found]


def _archives_at(system: Any, folder_or_pattern: str) -> Iterator[str]:
    """Every file that the pattern matches, and the archives in every folder."""
    paths = [folder_or_pattern]
    if not system.isdir(folder_or_pattern):
        paths = sorted(system.glob(folder_or_pattern))
    for path in paths:
        if system.isdir(path):
            yield from (file for file in sorted(system.find(path)) if _ARCHIVE.search(file) and "/._" not in file)
        else:
            yield path


def _unpacked(source: Source) -> bytes:
    with source.open() as stream:
        return gzip.GzipFile(fileobj=stream).read(_MAX_LIST_BYTES + 1)


def _listed(source: Source) -> Iterator[str]:
    content = patiently(partial(_unpacked, source))
    if len(content) > _MAX_LIST_BYTES:
        raise UsageError(f"{source.name} is longer than the limit of {_MAX_LIST_BYTES // 10**6} MB; split it")
    for line in filter(None, map(str.strip, content.decode("utf-8-sig").splitlines())):
        if "://" in line:
            yield line
        else:
            yield f"{settings.commoncrawl_data_url}/{line}"
