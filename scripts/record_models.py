"""Records the fixtures of the models in models/, over the local sites that the tests have for them."""

import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

REPOSITORY = Path(__file__).parents[1]
sys.path.append(str(REPOSITORY / "tests/support"))

from newsrooms import Blog  # noqa: E402
from pagemodel.stack.demo.shop import demo_shop  # noqa: E402
from sites import Site, as_json  # noqa: E402

DOCS = "/usr/share/doc/python3.11/html"
SAMPLES = {
    "demo_shop": ["--items", "2"],
    "keyword_search": ["--input", "solar power"],
    "news_paged": ["--items", "2"],
    "news_sections": ["--items", "2"],
    "python_modules": ["--items", "2"],
    "python_search": ["--input", "copytree"],
}


class Docs(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def search(_: object) -> object:
    stories = [{"url": f"/{n}", "title": f"School {n}", "summary": "Panels on the roof."} for n in range(8)]
    return as_json({"results": stories})


def serve_sites(stack: ExitStack) -> None:
    """Each on the port that its models name."""
    docs = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 8311), partial(Docs, directory=DOCS)))
    threading.Thread(target=docs.serve_forever, daemon=True).start()
    stack.callback(docs.shutdown)
    stack.enter_context(closing(Site({"/search": search}, port=8312)))
    blog = stack.enter_context(Blog(stories=30))
    blog.origin = stack.enter_context(closing(Site(blog.site.routes, port=8313))).url.rstrip("/")
    stack.enter_context(demo_shop())


if __name__ == "__main__":
    command = [Path(sys.executable).with_name("pagemodel"), "test", "--record"]
    with ExitStack() as sites:
        serve_sites(sites)
        for name in sys.argv[1:] or SAMPLES:
            subprocess.run([*command, f"models/{name}.yaml", *SAMPLES[name]], cwd=REPOSITORY, check=True)
