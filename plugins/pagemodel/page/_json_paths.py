"""RFC 9535 paths that keep to a time limit: the library's, with a look at the clock wherever work can multiply."""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import iregexp_check
import regex
from jsonpath_rfc9535 import JSONPathEnvironment, JSONPathError, JSONPathNode, JSONPathQuery, Parser
from jsonpath_rfc9535.function_extensions import ExpressionType, FilterFunction
from jsonpath_rfc9535.segments import JSONPathSegment

from pagemodel.masking import shortened
from pagemodel.model.shape import MAX_REPEATS, unrolled_size
from pagemodel.page.errors import Hopeless
from pagemodel.page.time_limit import Allowance, OutOfTime

_DOT_OR_LITERAL = regex.compile(r"\\.|\[(?:\\.|[^]\\])*]|(\.)", regex.DOTALL)

_allowance: ContextVar[Allowance] = ContextVar("allowance")


class _TimedSegment(JSONPathSegment):
    """A segment that can give many nodes for one. It looks at the clock for each that it takes."""

    def __init__(self, segment: JSONPathSegment) -> None:
        super().__init__(env=segment.env, token=segment.token, selectors=())
        self._segment = segment

    def resolve(self, nodes: Iterable[JSONPathNode]) -> Iterable[JSONPathNode]:
        return self._segment.resolve(_in_time(nodes))

    def __str__(self) -> str:
        return str(self._segment)


def _in_time(nodes: Iterable[JSONPathNode]) -> Iterator[JSONPathNode]:
    allowance = _allowance.get()
    for node in nodes:
        allowance.seconds_left()
        yield node


class _TimedParser(Parser):
    """Times the segments of a path, and of the paths in its filters."""

    def parse_query(self, *arguments: Any, **options: Any) -> Iterator[JSONPathSegment]:
        for segment in super().parse_query(*arguments, **options):
            names_one = JSONPathQuery(env=self.env, segments=(segment,)).singular_query()
            yield segment if names_one else _TimedSegment(segment)


class _TimedRegex(FilterFunction):
    """The function `match` or `search`. Its pattern may come from the page."""

    arg_types = [ExpressionType.VALUE, ExpressionType.VALUE]  # noqa: RUF012
    return_type = ExpressionType.LOGICAL

    def __init__(self, *, whole: bool) -> None:
        self._whole = whole

    def __call__(self, text: object, pattern: object) -> bool:
        if not (isinstance(text, str) and isinstance(pattern, str) and (compiled := _compiled_regex(pattern))):
            return False
        find = compiled.fullmatch if self._whole else compiled.search
        return find(text, timeout=_allowance.get().seconds_left()) is not None


@lru_cache(maxsize=256)
def _compiled_regex(pattern: str) -> Any:
    """None for what is no I-Regexp (RFC 9485), whose `.` takes no line end."""
    if not iregexp_check.check(pattern):
        return None
    if unrolled_size(pattern) > MAX_REPEATS:
        raise Hopeless(f"the regex `{shortened(pattern, 100)}` repeats more than {MAX_REPEATS:,} times; use + or *")
    try:
        return regex.compile(_DOT_OR_LITERAL.sub(lambda token: r"[^\r\n]" if token[1] else token[0], pattern))
    except regex.error:
        return None


class _TimedPaths(JSONPathEnvironment):
    """The standard's paths and functions, timed."""

    parser_class = _TimedParser

    def setup_function_extensions(self) -> None:
        super().setup_function_extensions()
        self.function_extensions |= {"match": _TimedRegex(whole=True), "search": _TimedRegex(whole=False)}


_PATHS = _TimedPaths()


@lru_cache(maxsize=256)
def compiled_path(path: str) -> JSONPathQuery:
    try:
        return _PATHS.compile(path)
    except JSONPathError as error:
        raise Hopeless(f"`{path}` is not a JSON path once its variables are filled in: {error}") from None


def values_at(path: str, data: Any) -> list[Any]:
    allowance = Allowance()
    _allowance.set(allowance)
    try:
        return [match.value for match in compiled_path(path).finditer(data)]
    except JSONPathError as error:
        raise Hopeless(f"the JSON path `{path}` failed: {error}") from None
    except (OutOfTime, TimeoutError):
        advice = "avoid `$` and `..` inside filters, and nested repeats in a regex"
        raise allowance.error(f"the JSON path `{path}`", advice) from None
