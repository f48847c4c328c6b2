"""The YAML shape of `blocks`."""

from typing import Any, ClassVar

from pagemodel.model._step import Step


class Blocks(Step):
    """One branch per block of content on the rendered page, with `title` and `text`."""

    command, forks = "blocks", True
    fields: ClassVar[dict[str, str]] = {"title": "text", "text": "text"}

    optional: bool = False

    @classmethod
    def spelled_out(cls, given: Any) -> Any:
        return given or {}
