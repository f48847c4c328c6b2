"""Extension points. A distribution adds to one by an entry point, and pagemodel's own parts come in the same way."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib import metadata
from typing import Generic, TypeVar

from pagemodel.errors import UsageError

Extension = TypeVar("Extension")


@cache
def _entry_points() -> metadata.EntryPoints:
    """Those of every group, since each search reads all that is installed."""
    installed = metadata.entry_points()
    groups = (group for group in installed.groups if group.startswith("pagemodel."))
    return metadata.EntryPoints(point for group in groups for point in installed.select(group=group))


def _owner(point: metadata.EntryPoint) -> str:
    return point.dist.name if point.dist else point.module


class ExtensionPoint(Mapping[str, Extension], Generic[Extension]):
    """The extensions in one group of entry points, by name. Each is imported when it is first asked for."""

    def __init__(self, group: str) -> None:
        self.group = group
        self._loaded: dict[str, Extension] = {}

    @cached_property
    def _points(self) -> dict[str, list[metadata.EntryPoint]]:
        """Our own come first, and keep their names whatever else is installed."""
        points = sorted(_entry_points().select(group=self.group), key=lambda point: _owner(point) != "pagemodel")
        if not points or _owner(points[0]) != "pagemodel":
            raise UsageError(f"pagemodel's own `{self.group}` are not registered; install pagemodel again")
        by_name: dict[str, list[metadata.EntryPoint]] = {}
        for point in points:
            by_name.setdefault(point.name, []).append(point)
        return by_name

    def __getitem__(self, name: str) -> Extension:
        if name not in self._loaded:
            self._loaded[name] = self._load(*self._points[name])
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._points

    def __iter__(self) -> Iterator[str]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)

    def _load(self, point: metadata.EntryPoint, *rivals: metadata.EntryPoint) -> Extension:
        if _owner(point) == "pagemodel":
            ours: Extension = point.load()
            return ours
        if rivals:
            owners = " and ".join(map(_owner, (point, *rivals)))
            raise UsageError(f"{owners} each add `{point.name}` to `{self.group}`; uninstall all but one")
        try:
            extension: Extension = point.load()
        except Exception as error:  # another's code may raise anything
            problem = f"{type(error).__name__}: {error}"
            raise UsageError(f"`{point.name}` of {_owner(point)} cannot be loaded ({problem})") from error
        return extension
