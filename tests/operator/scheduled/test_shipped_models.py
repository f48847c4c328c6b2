"""The models in models/, over the real documentation of Python."""

import threading
import zlib
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from repository import REPOSITORY

DOCS = Path("/usr/share/doc/python3.11/html")
MODELS = REPOSITORY / "models"

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(not (DOCS / "objects.inv").exists(), reason="Debian's python3.11-doc is not installed"),
]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def docs():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=DOCS)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def run_shipped(airflow, name, docs):
    airflow.add(**{name: (MODELS / f"{name}.yaml").read_text().replace("http://127.0.0.1:8311/", docs)})
    airflow.trigger(name).succeeds()
    return airflow.records(name)


def inventory(docs, *roles):
    """Sphinx's own list of what it has documented: each name with its URL."""
    lines = zlib.decompress((DOCS / "objects.inv").read_bytes().split(b"\n", 4)[4]).decode().splitlines()
    entries = (line.split(" ") for line in lines)
    return {name: docs + place.replace("$", name) for name, role, _, place, *_ in entries if role in roles}


def test_every_module_of_the_index(airflow, docs):
    records = run_shipped(airflow, "python_modules", docs)
    assert len(records) == 337
    assert {record["name"]: record["url"] for record in records} == inventory(docs, "py:module")
    titles = {record["name"]: record["page_title"] for record in records}
    assert titles["os.path"] == "os.path — Common pathname manipulations"


def test_the_search_for_several_words(airflow, docs):
    records = run_shipped(airflow, "python_search", docs)
    assert Counter(record["word"] for record in records) == {record["word"]: record["found"] for record in records}
    documented = inventory(docs, "py:function", "py:method")
    for word in ("copytree", "sqrt", "urlsplit"):
        expected = {url for name, url in documented.items() if word in name.rpartition(".")[2].lower()}
        assert set() < expected <= {record["url"] for record in records if record["word"] == word}
