"""Reads other files into the data of a model that is being loaded."""

from typing import Any

from pagemodel.errors import UsageError
from pagemodel.model import source
from pagemodel.model.lines import Inclusion, inclusion_of
from pagemodel.model.shape import suggestion
from pagemodel.model.shared_files import SharedFiles
from pagemodel.model.source import LinedDict, LinedList, SourceError
from pagemodel.model.use import Use

MAX_USES = 500
MAX_NESTING = 5
MAX_VALUES = 50_000  # in shared files, each counted as often as it is used
MAX_CHARACTERS = 4 * source.MAX_BYTES  # likewise

_NO_LIST = "a file for `use` is a list of steps, each starting with `- `, and has no `steps:` above them"


class Includer:
    """The files that one model has drawn on so far. What is wrong with one raises `SourceError`."""

    def __init__(self, files: SharedFiles) -> None:
        self.inclusions: list[Inclusion] = []
        self.uses: dict[Inclusion, Use] = {}
        self._files = files
        self._texts: dict[str, str] = {}  # each is read once, so that two uses cannot see two versions
        self._lists: set[int] = set()  # the ids of the lists of steps that have been met
        self._values = 0
        self._characters = 0

    def steps_of(self, use: Use) -> LinedList:
        self._check_nesting(use)
        inclusion = self.include(use.path, use.line)
        if inclusion is None:
            raise SourceError(use.line, f"there is no file `{use.path}`; {self._advice_on(use.path)}")
        self.uses[inclusion] = use
        steps = self.data_of(inclusion)
        if not isinstance(steps, LinedList) or not steps:
            raise SourceError(inclusion.line(1), _NO_LIST)
        return steps

    def include(self, path: str, used_at: int | None) -> Inclusion | None:
        """None if there is no such file."""
        number = len(self.inclusions) + 1
        unread = Inclusion(number=number, path=path, text="", used_at=used_at)
        try:
            text = self._texts.get(path) or self._files.get(path)
        except SourceError as error:
            raise SourceError(unread.line(error.line), str(error)) from None
        except UsageError as error:
            raise SourceError(used_at or unread.line(1), str(error)) from None
        if text is None:
            return None
        self._texts[path] = text
        self._characters += len(text)
        self._check_size(used_at or unread.line(1))
        self.inclusions.append(Inclusion(number=number, path=path, text=text, used_at=used_at))
        return self.inclusions[-1]

    def data_of(self, inclusion: Inclusion) -> Any:
        """What the file says, with the lines of this inclusion."""
        if not inclusion.text.removeprefix("\ufeff").strip():
            return None
        try:
            data = source.parse(inclusion.text, is_json=inclusion.path.lower().endswith(".json"))
        except SourceError as error:
            raise SourceError(inclusion.line(error.line), str(error)) from None
        return self._relined(data, inclusion)

    def count_again(self, steps: LinedList) -> None:
        """A YAML alias can repeat a list into which files have been read already."""
        if id(steps) in self._lists:
            for step, line in zip(steps, steps.lines, strict=True):
                if inclusion_of(line):
                    self._values += _count_values(step)
                    self._check_size(line)
        self._lists.add(id(steps))

    def _relined(self, data: Any, inclusion: Inclusion) -> Any:
        self._values += 1
        self._check_size(inclusion.used_at or inclusion.line(1))
        if isinstance(data, LinedDict):
            mapping = LinedDict(inclusion.line(data.line))
            mapping.update({key: self._relined(value, inclusion) for key, value in data.items()})
            mapping.lines = {key: inclusion.line(line) for key, line in data.lines.items()}
            return mapping
        if isinstance(data, LinedList):
            entries = LinedList()
            entries.extend(self._relined(value, inclusion) for value in data)
            entries.lines = [inclusion.line(line) for line in data.lines]
            return entries
        return data

    def _check_size(self, line: int) -> None:
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS or len(self.uses) > MAX_USES:
            limits = f"{MAX_USES} uses, {MAX_VALUES:,} values and {MAX_CHARACTERS // source.MAX_BYTES} MB"
            raise SourceError(line, f"a model's shared files may come to {limits}; use `values` for steps that repeat")

    def _check_nesting(self, use: Use) -> None:
        outer = inclusion_of(use.line)
        paths = [inclusion.path for inclusion in outer.chain] if outer else []
        if use.path in paths:
            circle = " uses ".join([*paths[paths.index(use.path) :], use.path])
            raise SourceError(use.line, f"{circle}, which would never end; remove one `use`")
        if len(paths) >= MAX_NESTING:
            raise SourceError(use.line, f"`use` goes {MAX_NESTING} files deep at most; put these steps in its place")

    def _advice_on(self, path: str) -> str:
        if known := list(self._files)[:100]:
            return f"a path starts at the model's folder; {suggestion(path, known)}"
        return "a path starts at the model's folder, so save the steps there"


def _count_values(data: Any) -> int:
    if isinstance(data, dict):
        data = list(data.values())
    if not isinstance(data, list):
        return 1
    return 1 + sum(map(_count_values, data))
