"""The command line: a file per verb. Each imports its heavy parts only when it runs."""

from pagemodel.cli._app import main

__all__ = ["main"]
