"""Loads files into a corpus. A file counts from the moment its receipt is in place, so a load may stop anywhere."""

import hashlib
import json
import multiprocessing
import os
import threading
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import aiohttp

from pagemodel.corpus.corpus import Corpus
from pagemodel.corpus.reading import Page, Tally, read_pages
from pagemodel.corpus.sources import Source
from pagemodel.errors import UsageError

_SIGNS_OF_CHANGE = ("size", "mtime", "ETag", "etag", "LastModified", "updated", "created")
_FAILURES = (UsageError, OSError, aiohttp.ClientError)


@dataclass
class Outcome:
    source: str
    tally: Tally = field(default_factory=Tally)
    failure: str | None = None
    was_loaded: bool = False

    def troubles(self) -> list[str]:
        if self.failure:
            return [f"{self.source} failed: {self.failure}"]
        return [f"{self.source}: skipped: {reason}" for reason in self.tally.reasons]


def summary(outcomes: Sequence[Outcome]) -> str:
    read = [outcome for outcome in outcomes if not outcome.failure]
    pages = sum(outcome.tally.pages for outcome in outcomes)
    counts = {
        "files loaded before": sum(outcome.was_loaded for outcome in read),
        "pages cut short by their crawler": sum(outcome.tally.shortened for outcome in read),
        "damaged records skipped": sum(outcome.tally.damaged for outcome in read),
        "files that failed": len(outcomes) - len(read),
    }
    total = f"{pages:,} page{'s' * (pages != 1)} in {len(read):,} file{'s' * (len(read) != 1)}"
    return "; ".join([total, *(f"{what}: {count:,}" for what, count in counts.items() if count)])


def _described(error: Exception) -> str:
    cause = error.__cause__ or error
    return str(cause) or type(cause).__name__


def pages_of(source: Source, outcome: Outcome) -> Iterator[Page]:
    try:
        system, path = source.reach()
        with system.open(path, "rb") as stream:
            yield from read_pages(stream.read, outcome.tally)
    except _FAILURES as error:
        outcome.failure = _described(error)


def load(name: str, sources: Sequence[Source], workers: int | None = None) -> Iterator[Outcome]:
    """A process takes a file at a time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if (workers := min(workers or cores, len(sources))) <= 1:
        yield from map(partial(load_file, name), sources)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _end_with_parent)
    try:
        yield from pool.map(partial(load_file, name), sources)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in multiprocessing.active_children():
            worker.terminate()


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    os.environ.setdefault("OMP_NUM_THREADS", "1")
    threading.Thread(target=watch, daemon=True).start()


def load_file(name: str, source: Source) -> Outcome:
    corpus = Corpus(name)
    key = hashlib.sha256(os.fsencode(source.name)).hexdigest()[:32]
    receipt_file = f"{corpus.folder}/sources/{key}.json"
    try:
        system, path = source.reach()
        stamp = [str(value) for value in map(system.info(path).get, _SIGNS_OF_CHANGE) if value is not None]
        with suppress(FileNotFoundError):
            earlier = json.loads(corpus.system.cat_file(receipt_file))
            if stamp and earlier["stamp"] == stamp:
                return Outcome(source.name, Tally(**earlier["tally"]), was_loaded=True)
        drafts = f"{corpus.folder}/drafts/{key}"
        _remove(corpus, drafts)  # of a load that was killed
        corpus.system.makedirs(drafts, exist_ok=True)
        try:
            draft = f"{drafts}/{uuid.uuid4().hex}"
            with system.open(path, "rb") as stream:
                digest, tally = _write(corpus, source, stream, draft)
            receipt = {"source": source.name, "stamp": stamp, "digest": digest, "tally": asdict(tally)}
            corpus.system.pipe_file(f"{draft}.json", json.dumps(receipt).encode())
            places = {"pages": corpus.part("pages", digest), "links": corpus.part("links", digest)}
            for suffix, place in (places | {"json": receipt_file}).items():
                corpus.system.makedirs(place.rpartition("/")[0], exist_ok=True)
                corpus.system.mv(f"{draft}.{suffix}", place)
        finally:
            _remove(corpus, drafts)
    except _FAILURES as error:
        return Outcome(source.name, failure=_described(error))
    return Outcome(source.name, tally)


def _remove(corpus: Corpus, folder: str) -> None:
    with suppress(FileNotFoundError):
        corpus.system.rm(folder, recursive=True)


def _write(corpus: Corpus, source: Source, stream: Any, draft: str) -> tuple[str, Tally]:
    from pagemodel.corpus.parquet import write_tables

    digest, tally = hashlib.sha256(), Tally()

    def read(size: int) -> bytes:
        block: bytes = stream.read(size)
        digest.update(block)
        return block

    with corpus.system.open(f"{draft}.pages", "wb") as pages, corpus.system.open(f"{draft}.links", "wb") as links:
        write_tables(read_pages(read, tally, in_detail=True), source.name, pages, links)
    return digest.hexdigest()[:32], tally
