"""Scores pointing and Suggest on the model-labelled lists of lists.tsv. See docs/guides/suggest.md."""

import argparse
import csv
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median, quantiles

from list_pages import served

from pagemodel.cli import local
from pagemodel.crawl.loop import run_briskly
from pagemodel.crawl.session import open_page
from pagemodel.errors import UsageError
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element
from pagemodel.page.nodes import ancestors
from pagemodel.page.tables import read_table
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import inside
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

    def same(one: Element, other: Element) -> bool:
        lines = [[node.mem_id for node in (part.node, *ancestors(part.node))] for part in (one, other)]
        return (lines[0][0] in lines[1] or lines[1][0] in lines[0]) and one.text == other.text

    return len(found) == len(truth) and all(map(same, found, truth))


def pointed(document: Document, truth: list[Element]) -> Iterator[Selection]:
    """A click on the first item, then one on the first that is missing, or else on the first that is too many."""
    first = next(item for item in truth if item.visible)
    yield (selection := alike(document, [first]))
    found, wanted = ({item.node.mem_id for item in items} for items in (selection.elements, truth))
    with suppress(UsageError):
        if missing := [item for item in truth if item.node.mem_id not in found and item.visible]:
            yield alike(document, [first, missing[0]])
        elif extra := [item for item in selection.elements if item.node.mem_id not in wanted and item.visible]:
            yield alike(document, [first], extra[:1])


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
    first = next(item for item in truth if item.visible)
    parts = [part for part in inside(first) if part.visible and part.text and (part.tag == "a" or part.tag[0] == "h")]
    part = max(parts[:6], key=lambda part: len(part.text), default=first)
    marks = {
        "one click": is_right(tries[0].elements, truth),
        "one or two clicks": any(is_right(selection.elements, truth) for selection in tries),
        "one click on a link or heading inside": is_right(items_of(document, alike(document, [part])).elements, truth),
        "Suggest": is_right(found, truth),
    }
    signs = "".join("+" if right else "-" for right in marks.values())
    last = f"{tries[-1].selector} ({len(tries[-1].elements)})"
    print(f"{signs} {label['source']} {label['page']} ({len(truth)}): {last}; Suggest: {css} ({len(found)})")
    return marks, list(hover_times(document, first))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for source, meaning in SOURCES.items():
        parser.add_argument(f"--{source}", type=Path, help=meaning)
    parser.add_argument("--part", choices=["development", "held-out"])
    options = vars(parser.parse_args())
    with Path(__file__).with_suffix(".tsv").open() as file:
        labels = [label for label in csv.DictReader(file, delimiter="\t") if options[label["source"]]]
    right: dict[str, Counter[str]] = defaultdict(Counter)
    times: list[float] = []
    with ExitStack() as stack:
        surroundings = local.surroundings(stack)
        for label in (label for label in labels if options["part"] in (None, label["part"])):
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
