"""Who crawls which of the benchmark's sites, and by what command."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PAGEMODEL = Path(sys.executable).with_name("pagemodel")
PEERS_PYTHON = HERE.parent / ".cache/peers/bin/python"


@dataclass(frozen=True)
class Site:
    """A site to crawl, and those who do."""

    title: str
    path: str
    kind: str  # names the model, and tells a peer which of its crawlers to use
    items: int | None  # None where only crawling it tells
    concurrency: int
    entrants: tuple[str, ...]
    slow_entrants: tuple[str, ...] = ()  # run only when asked for


SITES = {
    "static": Site(
        title="Static shop",
        path="/static/list/0/{items}/0",
        kind="static",
        items=5000,
        concurrency=16,
        entrants=("pagemodel", "pagemodel-http", "scrapy", "aiohttp"),
    ),
    "script": Site(
        title="Shop rendered by script",
        path="/script/list/0/{items}/0",
        kind="script",
        items=300,
        concurrency=2,
        entrants=("pagemodel", "pagemodel-faster", "playwright"),
        slow_entrants=("scrapy-playwright", "crawlee"),
    ),
    "button": Site(
        title="One-URL app with its own Back button",
        path="/button/{items}",
        kind="button",
        items=300,
        concurrency=2,
        entrants=("pagemodel", "scrapy-playwright", "crawlee"),
    ),
    "app": Site(
        title="One-URL app with history entries",
        path="/app/{items}",
        kind="app",
        items=300,
        concurrency=2,
        entrants=("pagemodel", "crawlee"),
        slow_entrants=("scrapy-playwright",),
    ),
    "hydrated": Site(
        title="200 kB pages, hydrated by React",
        path="/hydrated/list/0/{items}/0",
        kind="static",
        items=1500,
        concurrency=16,
        entrants=("pagemodel", "pagemodel-http", "aiohttp"),
        slow_entrants=("scrapy",),
    ),
    "react": Site(
        title="200 kB pages, rendered by React",
        path="/react/list/0/{items}/0",
        kind="script",
        items=80,
        concurrency=2,
        entrants=("pagemodel", "playwright"),
        slow_entrants=("scrapy-playwright", "crawlee"),
    ),
    "docs": Site(
        title="Python's documentation",
        path="/docs/index.html",
        kind="docs",
        items=None,
        concurrency=16,
        entrants=("pagemodel", "pagemodel-http", "aiohttp"),
        slow_entrants=("scrapy",),
    ),
}


class Failure(Exception):
    """An entrant's run that gives no figure."""


def is_ours(entrant):
    return entrant.startswith("pagemodel")


def output_of(call, folder, environment):
    done = subprocess.run(call, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"exit status {done.returncode}\n{done.stderr[-3000:]}")
    return done.stdout


def prepare(entrant, site, url, output, environment):
    """Gives the command to time, having written beside `output` the model that it needs."""
    if not is_ours(entrant):
        script = HERE / f"peers/with_{entrant.removesuffix('-playwright')}.py"
        return [PEERS_PYTHON, script, site.kind, url, str(site.concurrency), output]
    folder = output.parent
    model = folder / "model.yaml"
    model.write_text(f"input: {json.dumps(url)}\n" + (HERE / f"models/{site.kind}.yaml").read_text())
    if entrant == "pagemodel-faster":
        faster = folder / "faster.yaml"
        suggest = [PAGEMODEL, "suggest", "--faster", model, "--output", faster]
        # A home of its own, so that the timed run finds nothing ready.
        output_of(suggest, folder, environment | {"PAGEMODEL_HOME": str(folder / "suggest")})
        model = faster
    call = [PAGEMODEL, "run", model, "--output", output]
    if entrant == "pagemodel-http":
        call += ["--engine", "http"]
    return call
