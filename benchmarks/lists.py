"""Scores pointing and Suggest on the model-labelled lists of lists.tsv. See docs/guides/suggest.md."""

import argparse
import csv
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from list_pages import served

from pagemodel.api import local
from pagemodel.crawl.loop import run_briskly
from pagemodel.crawl.session import open_page
from pagemodel.errors import UsageError
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element
from pagemodel.page.tables import read_table
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import element_ids, ids, inside, upwards
from pagemodel.suggest.clicks import Selection, alike, items_of
from pagemodel.suggest.page import suggest_steps

SOURCES = {
    "wcxb": "the folder of WCXB's NNNN.html.gz",
    "ground": "the proving ground",
    "python": "python3.11-doc's html folder",
    "datatables": "a node_modules folder with datatables.net@2 and jquery@3",
}
Label = dict[str, str]


def is_right(found: list[Element], truth: list[Element]) -> bool:
    """Item for item. A wrapper that adds no text counts as the item."""
    return len(found) == len(truth) and all(map(is_same_item, found, truth))


def is_same_item(one: Element, other: Element) -> bool:
    nested = one.node.mem_id in ids(upwards(other.node)) or other.node.mem_id in ids(upwards(one.node))
    return nested and one.text == other.text


def first_visible(items: list[Element]) -> Element:
    return next(item for item in items if item.visible)


def visible_but(items: list[Element], others: list[Element]) -> list[Element]:
    left_out = element_ids(others)
    return [item for item in items if item.node.mem_id not in left_out and item.visible]


def pointed(document: Document, truth: list[Element]) -> Iterator[Selection]:
    """A click on the first item, then one on the first that is missing, or else on the first that is too many."""
    first = first_visible(truth)
    selection = alike(document, [first])
    yield selection
    with suppress(UsageError):
        if missing := visible_but(truth, selection.elements):
            yield alike(document, [first, missing[0]])
        elif extra := visible_but(selection.elements, truth):
            yield alike(document, [first], extra[:1])


def title_of(item: Element) -> Element:
    """The longest of its first links and headings."""
    parts = [part for part in inside(item) if part.visible and part.text and (part.tag == "a" or part.tag[0] == "h")]
    return max(parts[:6], key=lambda part: len(part.text), default=item)


def suggested(document: Document) -> tuple[str, list[Element]]:
    with suppress(UsageError):
        for step in suggest_steps(document):
            if css := step.get("each"):
                return css, elements(document.root, Selector("css", css))
            if table := step.get("table"):
                found = elements(document.root, Selector("css", table["css"]))[0]
                return table["css"], [Element(found.document, row.node) for row in read_table(found).rows.values()]
    return "", []


def hover_times(document: Document, item: Element) -> Iterator[float]:
    """In CPU milliseconds, each with nothing remembered of the snapshot."""
    for part in [item, *inside(item)[:40:10]]:
        document.cache.clear()
        began = time.process_time()
        alike(document, [part])
        yield 1000 * (time.process_time() - began)


def score(label: Label, document: Document) -> tuple[dict[str, bool], list[float]]:
    truth = elements(document.root, Selector("css", label["items"]))
    tries = list(pointed(document, truth))
    css, found = suggested(document)
    first = first_visible(truth)
    around_titles = items_of(document, alike(document, [title_of(first)]))
    marks = {
        "one click": is_right(tries[0].elements, truth),
        "one or two clicks": any(is_right(selection.elements, truth) for selection in tries),
        "one click on a link or heading inside": is_right(around_titles.elements, truth),
        "Suggest": is_right(found, truth),
    }
    signs = "".join("+" if right else "-" for right in marks.values())
    last = f"{tries[-1].selector} ({len(tries[-1].elements)})"
    print(f"{signs} {label['source']} {label['page']} ({len(truth)}): {last}; Suggest: {css} ({len(found)})")
    return marks, list(hover_times(document, first))


def parse_options() -> dict[str, Any]:
    parser = argparse.ArgumentParser(description=__doc__)
    for source, meaning in SOURCES.items():
        parser.add_argument(f"--{source}", type=Path, help=meaning)
    parser.add_argument("--part", choices=["development", "held-out"])
    return vars(parser.parse_args())


def chosen_labels(options: dict[str, Any]) -> list[Label]:
    with Path(__file__).with_suffix(".tsv").open() as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    return [label for label in labels if options[label["source"]] and options["part"] in (None, label["part"])]


def main() -> None:
    options = parse_options()
    right: dict[str, Counter[str]] = defaultdict(Counter)
    times: list[float] = []
    with ExitStack() as stack:
        surroundings = local.surroundings(stack)
        for label in chosen_labels(options):
            with served(label["source"], options[label["source"]], label["page"]) as url:
                marks, taken = score(label, run_briskly(open_page(url, surroundings)))
            right[label["part"]].update({"lists": 1} | marks)
            times += taken
    for part, counts in right.items():
        print(part, ", ".join(f"{name}: {int(count)}" for name, count in counts.items()))
    if times:
        print(f"a first hover: median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms")


if __name__ == "__main__":
    main()
