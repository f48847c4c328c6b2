"""A corpus: Parquet files named by the digest of their source, and a receipt for each source that is wholly in."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pagemodel.errors import UsageError
from pagemodel.extras import require_extra
from pagemodel.settings import settings
from pagemodel.storage import folder_at

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_NAME = re.compile(r"\w[\w.-]{0,99}")
# Error pages and redirects count for no analysis. Of a URL's other captures, the latest does.
_LATEST = "SELECT url, max(captured) AS captured FROM pages WHERE coalesce(status, 200) // 100 = 2 GROUP BY url"


def _root() -> tuple[Any, str]:
    url = settings.corpus_url or str(settings.home / "corpora")
    return folder_at(url, "PAGEMODEL_CORPUS_URL")


class Corpus:
    def __init__(self, name: str) -> None:
        """One that may not exist yet. `folder` is a path in `system`, an fsspec file system."""
        if not _NAME.fullmatch(name):
            raise UsageError(f"{name!r} cannot name a corpus; use up to 100 letters, digits, dots, - and _")
        require_extra("corpus", "a corpus")
        self.name = name
        self.system, root = _root()
        self.folder = f"{root}/{name}"

    @classmethod
    def named(cls, name: str) -> "Corpus":
        corpus = cls(name)
        if not corpus.system.exists(f"{corpus.folder}/sources"):
            others = f"; there are: {', '.join(names)}" if (names := cls.names()) else ""
            raise UsageError(f"there is no corpus {name}{others}. Make it with: pagemodel corpus load {name} SOURCE")
        return corpus

    @staticmethod
    def names() -> list[str]:
        system, root = _root()
        found = (folder.split("/")[-2] for folder in system.glob(f"{root}/*/sources"))
        return sorted(filter(_NAME.fullmatch, found))

    def receipts(self) -> list[dict[str, Any]]:
        """One for each distinct content, so that a copy of a source counts once."""
        files = [file for file in self.system.find(f"{self.folder}/sources") if file.endswith(".json")]
        receipts = map(json.loads, self.system.cat(files).values() if files else ())
        return [receipt for _, receipt in sorted({receipt["digest"]: receipt for receipt in receipts}.items())]

    @property
    def version(self) -> str:
        return hashlib.sha256("".join(receipt["digest"] for receipt in self.receipts()).encode()).hexdigest()[:16]

    def part(self, table: str, digest: str) -> str:
        return f"{self.folder}/{table}/{digest}.parquet"

    @contextmanager
    def connect(self, *, confined: bool = False) -> Iterator["DuckDBPyConnection"]:
        """With the views `pages`, `links` and `latest`. A confined one reads nothing else, and keeps its settings."""
        import duckdb

        from pagemodel.corpus.layout import TABLES

        digests = [receipt["digest"] for receipt in self.receipts()]
        settings.home.mkdir(parents=True, exist_ok=True)
        # In the home folder, since /tmp may be held in memory.
        with tempfile.TemporaryDirectory(prefix="spill-", dir=settings.home) as spill:
            config: dict[str, Any] = {
                "memory_limit": settings.corpus_memory,
                "temp_directory": spill,
                "autoinstall_known_extensions": False,
            }
            try:
                connection = duckdb.connect(config=config)
            except duckdb.Error as error:
                raise UsageError(f"PAGEMODEL_CORPUS_MEMORY must be a size such as 4GB: {error}") from None
            with connection:
                connection.execute("set global TimeZone = 'UTC'; set enable_progress_bar = false")
                if is_remote := "file" not in self.system.protocol:
                    connection.register_filesystem(self.system)
                readable = []
                for table, schema in TABLES.items():
                    files = [self.part(table, digest) for digest in digests]
                    files = [self.system.unstrip_protocol(file) for file in files] if is_remote else files
                    rows = connection.read_parquet(files) if files else connection.from_arrow(schema.empty_table())
                    rows.create_view(table)
                    readable += files
                connection.execute(f"CREATE VIEW latest AS {_LATEST}")
                if confined:
                    connection.execute("SET allowed_paths = ?", [readable])
                    connection.execute("SET max_temp_directory_size = '8GB'; SET autoload_known_extensions = false")
                    connection.execute("SET enable_external_access = false; SET lock_configuration = true")
                try:
                    yield connection
                except duckdb.Error as error:
                    raise UsageError(str(error)) from None
