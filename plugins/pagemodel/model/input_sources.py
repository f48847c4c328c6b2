"""The sources that `input` may name: what one is, how a mapping finds its own, and the four that come with us."""

import difflib
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import Field, model_validator

from pagemodel.errors import UsageError
from pagemodel.extensions import ExtensionPoint
from pagemodel.model.shape import Names, Shape, mistake

Row = dict[str, Any]


class Sources(Protocol):
    """What sources may read. Under Airflow that is less than on the command line."""

    def file(self, path: str) -> Path: ...

    def sql(self, query: str) -> list[Row]: ...

    def records(self, model: str) -> list[Row]: ...

    def keywords(self, source: "KeywordsSource", seeds: Sequence[str] | None) -> list[str]: ...


@dataclass(frozen=True, kw_only=True)
class InputContext:
    """What a source is given to read with. Its methods hold a model's author to that author's rights."""

    model: str  # the name of the model that is about to run
    columns: Sequence[str]  # those that it uses, as `${input.COLUMN}`
    other_values: Sequence[str]  # its plain inputs, for a source that `reads_last`
    sources: Sources

    def file(self, path: str) -> Path:
        """The file at a path that is relative to the model. Under Airflow, one outside its folder is refused."""
        return self.sources.file(path)

    def sql(self, query: str) -> list[Row]:
        """The rows of one SELECT, over the read-only connection for inputs."""
        return self.sources.sql(query)

    def records(self, model: str) -> list[Row]:
        """The current records of a model, in page order."""
        return self.sources.records(model)


class InputSource(Shape):
    """A source of inputs. Its fields are the keys of its mapping, and one of them has the source's own name."""

    picks_columns: ClassVar[bool] = False  # whether `read` has already applied `column`
    reads_last: ClassVar[bool] = False  # whether it adds to the other inputs, and so repeats none of them

    column: str | None = None

    @abstractmethod
    def read(self, context: InputContext) -> Iterable[str | Mapping[str, Any]]:
        """The values, or the rows, in order. Raises `UsageError` for what the model's author can mend."""

    @property
    def title(self) -> str:
        """What messages call it."""
        return "the input source"


INPUT_SOURCES: ExtensionPoint[type[InputSource]] = ExtensionPoint("pagemodel.input_sources")


class _OwnSource(InputSource):
    """One of our four. Only a workbook has a `sheet`, but stored models may have that key with any of them."""

    sheet: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _no_keys_of_keywords(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in KeywordsSource.valid_keys():
                if key in given and key not in cls.valid_keys():
                    raise mistake(key, f"`{key}` only goes with `keywords`")
        return given


class FileSource(_OwnSource):
    """Inputs from a file: its rows, or one `column`."""

    picks_columns = True

    file: str

    def read(self, context: InputContext) -> Iterable[str | Row]:
        from pagemodel.formats.input_files import read_input_file

        return read_input_file(context.file(self.file), column=self.column, needed=context.columns, sheet=self.sheet)


class SqlSource(_OwnSource):
    """Inputs from an SQL query: its rows, or one `column`."""

    sql: str

    def read(self, context: InputContext) -> Iterable[Row]:
        return context.sql(self.sql)

    @property
    def title(self) -> str:
        return "the query"


class ModelSource(_OwnSource):
    """Inputs from another model's current records: whole, or one `column`."""

    model: str

    def read(self, context: InputContext) -> Iterable[Row]:
        return context.records(self.model)

    @property
    def title(self) -> str:
        return f"the model {self.model}"


class KeywordsSource(_OwnSource):
    """Inputs from the phrases that stand out in a model's recent records."""

    picks_columns = True
    reads_last = True

    keywords: str
    field: str = "text"
    top: Annotated[int, Field(ge=1, le=100)] = 10
    stop: Names = ()
    depth: Annotated[int, Field(ge=1, le=5)] = 2

    def read(self, context: InputContext) -> Iterable[str]:
        follows_itself = self.keywords == context.model
        return context.sources.keywords(self, context.other_values if follows_itself else None)


def parse_source(given: dict[str, Any]) -> InputSource:
    """The source that a mapping under `input` spells."""
    names = [name for name in INPUT_SOURCES if name in given]
    if not names:
        raise _nameless(given)
    # The name of one source may be a mere option of another.
    for name in names:
        try:
            shape = _shape_of(name)
        except UsageError as error:
            raise mistake(name, str(error)) from None
        if set(names) <= set(shape.valid_keys()):
            return shape.model_validate(given)
    raise mistake(names[1], f"`{names[0]}` and `{names[1]}` exclude each other; keep one")


def _shape_of(name: str) -> type[InputSource]:
    shape = INPUT_SOURCES[name]
    is_source = isinstance(shape, type) and issubclass(shape, InputSource)
    if not is_source or shape.__abstractmethods__ or name not in shape.valid_keys():
        raise UsageError(f"the input source `{name}` must be an `InputSource` with a field `{name}` and a `read`")
    return shape


def _nameless(given: dict[str, Any]) -> ValueError:
    for key in given:
        if near := difflib.get_close_matches(key.lower()[:100], list(INPUT_SOURCES), n=1, cutoff=0.7):
            return mistake(key, f"unknown key `{key}`; did you mean `{near[0]}`?")
    return ValueError(f"needs one of: {', '.join(INPUT_SOURCES)}")


def source_schemas() -> list[dict[str, Any]]:
    """The JSON Schema of each installed source, whole in itself."""
    schemas = []
    for name in INPUT_SOURCES:
        schema = _shape_of(name).model_json_schema()
        definitions = schema.pop("$defs", {})
        schemas.append(_inlined(schema, definitions))
    return schemas


def _inlined(part: Any, definitions: dict[str, Any]) -> Any:
    """With each reference replaced by its definition. Where a definition refers to itself, anything goes."""
    if isinstance(part, list):
        return [_inlined(item, definitions) for item in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        others = dict(definitions)
        definition = others.pop(part["$ref"].rpartition("/")[2], {})
        return _inlined(definition, others)
    return {key: _inlined(value, definitions) for key, value in part.items()}
