"""Writes the model that Suggest finds for a page."""

import re
from contextlib import ExitStack
from pathlib import Path

from pagemodel.api import local
from pagemodel.cli._loop import until_stopped
from pagemodel.cli._report import say
from pagemodel.crawl.session import open_page
from pagemodel.errors import UsageError
from pagemodel.model.yaml_writer import as_yaml
from pagemodel.page.errors import PageError
from pagemodel.page.urls import absolute, is_web
from pagemodel.suggest.page import suggest_steps, suggested_key


def suggest_model(url: str, output: Path | None, *, force: bool, news: bool = False) -> int:
    """Gives the exit status."""
    url = _web_address(url)
    if output:
        _check_output(output, force=force)
    if news:
        from pagemodel.cli._suggested_robot import news_model

        text = news_model(url)
    else:
        text = _list_model(url)
    if text is None:
        return 1
    if output:
        _write(output, text, force=force)
        say(f"wrote {output}; try it with `pagemodel run {output} --limit 20`")
    else:
        print(text, end="")
    return 0


def _list_model(url: str) -> str | None:
    with ExitStack() as stack:
        try:
            document = until_stopped(open_page(url, local.surroundings(stack)))
        except PageError as error:
            say(f"{url} could not be opened: {error}")
            return None
    if document is None:
        return None
    try:
        steps = suggest_steps(document)
    except UsageError as error:
        say(str(error))
        return None
    # A title is the site's text, and must not be taken for a variable.
    head = {"description": document.title.replace("${", "$ {")[:200], "key": suggested_key(steps)}
    return as_yaml({key: value for key, value in head.items() if value} | {"steps": [{"goto": url}, *steps]})


def _web_address(given: str) -> str:
    url = given.strip().replace("${", "$%7B")
    if not re.match(r"(?i)https?://", url) or not is_web(absolute(url, None) or ""):
        raise UsageError(f"`{given}` is not a web address; give it whole, as in https://shop.example/books")
    return url


def _check_output(output: Path, *, force: bool) -> None:
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(f"{output}: the model is YAML, so end the file's name in .yaml")
    if output.exists() and not force:
        raise UsageError(f"{output} exists; choose another name, or add --force to replace it")
    if not output.parent.is_dir():
        raise UsageError(f"{output}: there is no folder {output.parent}; create it first")


def _write(output: Path, text: str, *, force: bool) -> None:
    try:
        with output.open("w" if force else "x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"{output} cannot be written: {error.strerror}") from None
