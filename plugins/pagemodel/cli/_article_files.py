"""The saved pages that `pagemodel article` reads."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pagemodel.content.articles import read_article
from pagemodel.model._steps import Article
from pagemodel.page._errors import PageError
from pagemodel.page._parsing import parse_response

COLUMNS = ("source", *Article.fields)


class SavedPages:
    def __init__(self, paths: list[Path]) -> None:
        self.problems: list[str] = []
        self.passed_over: list[Path] = []
        self._files = list(dict.fromkeys(file for path in paths for file in self._under(path)))

    def _under(self, path: Path) -> list[Path]:
        return sorted(path.rglob("*.htm*")) if path.is_dir() else [path]

    def records(self) -> Iterator[dict[str, Any]]:
        for path in self._files:
            try:
                article = read_article(parse_response(path.absolute().as_uri(), "", path.read_bytes()))
            except (OSError, PageError) as error:
                self.problems.append(f"{path}: {error}")
                continue
            yield {"source": str(path)} | {name: getattr(article, name) for name in Article.fields}
