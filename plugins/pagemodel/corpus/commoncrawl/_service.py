"""Requests to Common Crawl. Its index is shared by everyone, so it gets one at a time, and a rest when it asks."""

import os
import re
import threading
import time
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import TypeVar

import tenacity
import urllib3

from pagemodel._errors import UsageError
from pagemodel.page._errors import Hopeless, Unavailable

Result = TypeVar("Result")

TRIES = 7
_MOST_INDEX_BYTES = 200_000_000
_one_at_a_time = threading.Lock()
_free_at = 0.0


def index_url() -> str:
    return os.environ.get("PAGEMODEL_COMMONCRAWL_INDEX_URL", "https://index.commoncrawl.org").rstrip("/")


def data_url() -> str:
    return os.environ.get("PAGEMODEL_COMMONCRAWL_DATA_URL", "https://data.commoncrawl.org").rstrip("/")


def _pause() -> float:
    """The seconds between two requests to the index, which double at each further try."""
    given = os.environ.get("PAGEMODEL_COMMONCRAWL_PAUSE", "").strip() or "1"
    if not re.fullmatch(r"\d{1,2}(\.\d+)?", given):
        raise UsageError(f"PAGEMODEL_COMMONCRAWL_PAUSE takes seconds below 100, such as 0.5, not `{given}`")
    return float(given)


@cache
def _pool() -> urllib3.PoolManager:
    return urllib3.PoolManager(maxsize=8, timeout=urllib3.Timeout(connect=20, read=120), retries=False)


def opened(url: str, headers: dict[str, str] | None = None) -> urllib3.BaseHTTPResponse:
    """Raises `Unavailable` where another try may help."""
    own = {"User-Agent": f"pagemodel/{version('pagemodel')}", **(headers or {})}
    answer = _pool().request("GET", url, headers=own, preload_content=False)
    if answer.status >= 500 or answer.status == 429:
        answer.close()
        if (asked := answer.headers.get("Retry-After", "")).isdecimal():
            time.sleep(min(int(asked), 120))
        raise Unavailable(f"HTTP {answer.status}")
    return answer


def patiently(url: str, attempt: Callable[[], Result]) -> Result:
    failures = (Unavailable, urllib3.exceptions.HTTPError, OSError, EOFError, ValueError)
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(failures),
        wait=tenacity.wait_exponential(_pause()),
        stop=tenacity.stop_after_attempt(TRIES),
        reraise=True,
    )
    try:
        return retrying(attempt)
    except failures as error:
        raise Unavailable(f"Common Crawl failed {TRIES} times ({error}); try again later", url) from None


def ask_index(path: str, read: Callable[[int, bytes], Result]) -> Result:
    """`read` gets the status and the body. It raises `ValueError` for an answer that broke off."""
    url = f"{index_url()}/{path}"

    def attempt() -> Result:
        global _free_at
        time.sleep(max(0, _free_at - time.monotonic()))
        try:
            with opened(url) as answer:
                body = answer.read(_MOST_INDEX_BYTES)
                if answer.read(1):
                    raise Hopeless("the index's answer is too large", url)
                return read(answer.status, body)
        finally:
            _free_at = time.monotonic() + _pause()

    with _one_at_a_time:
        return patiently(url, attempt)


def byte_range(path: str, offset: int, length: int) -> bytes:
    url = f"{data_url()}/{path}"

    def attempt() -> bytes:
        answer = opened(url, {"Range": f"bytes={offset}-{offset + length - 1}"})
        if answer.status != 206:
            answer.close()  # what comes with a 200 is the whole gigabyte
            raise Hopeless(f"HTTP {answer.status} in answer to a request for a range", url)
        if len(content := answer.read(length + 1)) != length:
            raise Unavailable("the range has another length")
        answer.release_conn()
        return content

    return patiently(url, attempt)
