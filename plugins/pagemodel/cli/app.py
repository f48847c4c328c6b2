"""Gathers the verbs and turns a user's mistake into a message and exit status 2."""

import io
import signal
import sys
from importlib import import_module

import typer

from pagemodel.errors import UsageError

VERBS = (
    "run",
    "check",
    "suggest",
    "schema",
    "up",
    "demo",
    "article",
    "export",
    "feed",
    "keywords",
    "runs",
    "accept",
    "debug",
    "repair",
    "train",
    "corpus",
    "commoncrawl",
)


def main() -> None:
    app = typer.Typer(
        help="Crawl sites that need a browser, from YAML page models.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they print local variables, which may hold secrets
    )
    for verb in VERBS:
        command = getattr(import_module(f"pagemodel.cli.{verb}"), verb)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=verb)
        else:
            app.command(verb)(command)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8 in any locale
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files are removed
    try:
        app()
    except UsageError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
