"""Writes the model that Suggest finds for a page, and the one that requests the page's JSON."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from pagemodel.api import local
from pagemodel.api.call import Call, live_visit
from pagemodel.cli._loop import until_stopped
from pagemodel.cli._report import say
from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.plan import Input
from pagemodel.crawl.session import open_page
from pagemodel.errors import UsageError
from pagemodel.model import Model, load_model, parse_model
from pagemodel.model.yaml_writer import as_yaml
from pagemodel.page.document import Document
from pagemodel.page.errors import PageError
from pagemodel.page.urls import absolute, is_web
from pagemodel.runs.inputs import given_inputs
from pagemodel.suggest.faster import NoOffer, faster_model, keeping_answers, may_have_an_api
from pagemodel.suggest.opened_items import with_opened_items
from pagemodel.suggest.page import suggest_steps, suggested_key


def suggest_model(url: str, output: Path | None, *, force: bool, news: bool = False) -> int:
    """Gives the exit status."""
    url = _web_address(url)
    if output:
        _check_output(output, force=force)
    if news:
        from pagemodel.cli._suggested_robot import news_model

        return _hand_over(news_model(url), output, force=force)
    with ExitStack() as stack:
        surroundings = local.surroundings(stack)
        if (document := _opened(url, surroundings)) is None:
            return 1
        text = _list_model(url, document, surroundings)
        status = _hand_over(text, output, force=force)
        if text and may_have_an_api(document):
            _offer_beside(parse_model(text), output, surroundings)
    return status


def suggest_faster(path: Path, given: list[str] | None, output: Path | None, *, force: bool) -> int:
    """Gives the exit status."""
    if output:
        _check_output(output, force=force)
    model = load_model(path)
    with ExitStack() as stack:
        call = Call(model=model, inputs=given_inputs(given) if given else None)
        text = _faster(model, live_visit(call, stack).inputs, local.surroundings(stack))
    if text and output and model.shared_files and output.resolve().parent != path.resolve().parent:
        say(f"it draws on {', '.join(model.shared_files)}, so run it from {path.parent}")
    return _hand_over(text, output, force=force)


def _hand_over(text: str | None, output: Path | None, *, force: bool) -> int:
    if text is None:
        return 1
    if output:
        _write(output, text, force=force)
        say(f"wrote {output}; try it with `pagemodel run {output} --limit 20`")
    else:
        print(text, end="", flush=True)
    return 0


def _opened(url: str, surroundings: Surroundings) -> Document | None:
    try:
        return until_stopped(open_page(url, keeping_answers(surroundings)))
    except PageError as error:
        say(f"{url} could not be opened: {error}")
        return None


def _list_model(url: str, document: Document, surroundings: Surroundings) -> str | None:
    try:
        steps = suggest_steps(document)
    except UsageError as error:
        say(str(error))
        return None
    steps = until_stopped(with_opened_items(steps, document, surroundings)) or steps
    # A title is the site's text, and must not be taken for a variable.
    head = {"description": document.title.replace("${", "$ {")[:200], "key": suggested_key(steps)}
    return as_yaml({key: value for key, value in head.items() if value} | {"steps": [{"goto": url}, *steps]})


def _faster(model: Model, inputs: Sequence[Input], surroundings: Surroundings) -> str | None:
    say("looking for the page's own API, on samples of its pages; Ctrl-C stops that")
    try:
        offer = until_stopped(faster_model(model, inputs, surroundings))
    except NoOffer as reason:
        say(f"no faster model: {reason}")
        return None
    if offer is None:
        return None
    for finding in offer.findings:
        say(finding)
    return offer.text


def _offer_beside(model: Model, output: Path | None, surroundings: Surroundings) -> None:
    """Standard output stays one model, and `--force` is only about the file that was named."""
    if (text := _faster(model, [""], surroundings)) is None:
        return
    beside = output and output.with_stem(f"{output.stem}-faster")
    if beside and not beside.exists():
        _hand_over(text, beside, force=False)
    else:
        say(f"this model needs no browser:\n\n{text}")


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
