"""The YAML shape of `blocks`."""

import re
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator

from pagemodel.model.step import ArrayStep


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]{1,100}", name):
        raise ValueError("a classifier is named without folder or ending: `news` is classifiers/news.npz")
    return name


class Blocks(ArrayStep):
    """One branch per block of content on the rendered page, with `title` and `text`."""

    command = "blocks"
    fields: ClassVar[dict[str, str]] = {"title": "text", "text": "text"}

    optional: bool = False
    classifier: Annotated[str, AfterValidator(_plain_name)] | None = None

    @classmethod
    def spelled_out(cls, given: Any) -> Any:
        return given or {}
