"""Where downloads go: a folder or any fsspec URL, or else Postgres."""

import sqlalchemy as sa

from pagemodel.storage import file_system
from pagemodel.store.database import insert_new, reconnecting
from pagemodel.store.tables import files


class FolderFiles:
    """Keeps downloads under a folder or an fsspec URL, each in a folder that its digest names."""

    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")

    def put(self, name: str, sha256: str, content: bytes) -> str:
        system, path = file_system(self._url)
        folder = f"{path}/{sha256}"
        system.makedirs(folder, exist_ok=True)
        system.pipe_file(f"{folder}/{name}", content)
        return str(system.unstrip_protocol(f"{folder}/{name}"))

    def get(self, name: str, sha256: str) -> bytes | None:
        system, path = file_system(self._url)
        if not system.isfile(stored := f"{path}/{sha256}/{name}"):
            return None
        with system.open(stored) as file:
            return bytes(file.read())


class DatabaseFiles:
    """Keeps downloads in the table `files`, each content once."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    @reconnecting
    def put(self, name: str, sha256: str, content: bytes) -> str:
        with self._engine.begin() as connection:
            insert_new(connection, files, [{"sha256": sha256, "content": content}])
        return f"pagemodel://files/{sha256}"

    @reconnecting
    def get(self, name: str, sha256: str) -> bytes | None:
        with self._engine.connect() as connection:
            content: bytes | None = connection.scalar(sa.select(files.c.content).where(files.c.sha256 == sha256))
        return content
