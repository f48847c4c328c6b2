"""pagemodel beside its peers: whole processes, interleaved, with every record checked."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from urllib.request import urlopen

from entrants import HERE, PEERS_PYTHON, SITES, Failure, is_ours, output_of, prepare
from shop import DOCS, product, serving

from pagemodel.page.browser.session import CHROMIUM_ARGUMENTS, WITHOUT_PICTURES
from pagemodel.stack.driver import local_capabilities


@dataclass(frozen=True)
class Result:
    """What a crawl gave and cost."""

    records: int
    requests: int
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        cost = f"{self.seconds:6.1f} s {self.cpu_seconds:6.1f} CPU s {self.megabytes:5.0f} MB"
        return f"{cost} {self.records / self.seconds:7.1f} records/s {self.requests:6.0f} requests"


def median(results):
    names = [field.name for field in fields(Result)]
    return Result(**{name: statistics.median(getattr(result, name) for result in results) for name in names})


def take_request_count(base):
    """Gives the number of requests that the sites have had since the last call."""
    with urlopen(f"{base}/requests") as answer:
        return len(json.load(answer))


def crawl(entrant, site, base):
    """Gives the entrant's records, and what they cost."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {
            "BENCH_BROWSER": local_capabilities()["goog:chromeOptions"]["binary"],
            "BENCH_FLAGS": json.dumps([*CHROMIUM_ARGUMENTS, *WITHOUT_PICTURES]),
            "PAGEMODEL_HOME": folder,
        }
        output = Path(folder, "records.jsonl")
        call = prepare(entrant, site, base + site.path.format(items=site.items), output, environment)
        take_request_count(base)
        cost = output_of([sys.executable, HERE / "meter.py", *call], folder, environment)
        records = [json.loads(line) for line in output.read_text().splitlines()]
    return records, Result(records=len(records), requests=take_request_count(base), **json.loads(cost))


class Contest:
    """The runs on one site, each of which must give the right records."""

    def __init__(self, name, site):
        self.name = name
        self.site = site
        self.results = defaultdict(list)
        self.failed = set()
        self._expected = [product(n) for n in range(site.items or 0)]

    def run(self, entrant, base):
        try:
            records, result = crawl(entrant, self.site, base)
            self._check(records)
        except Failure as failure:
            self.failed.add(entrant)
            self.results.pop(entrant, None)
            self._say(entrant, f"FAILED: {failure}")
        else:
            result = replace(result, records=len(self._expected))
            self.results[entrant].append(result)
            self._say(entrant, result)

    def medians(self):
        return {entrant: median(results) for entrant, results in self.results.items()}

    def summarise(self):
        medians = self.medians()
        for entrant, results in self.results.items():
            if len(results) > 1:
                times = [result.seconds for result in results]
                self._say(entrant, f"{medians[entrant]}  median of {len(times)}, {min(times):.1f}–{max(times):.1f} s")
        peers = [entrant for entrant in medians if not is_ours(entrant)]
        for ours in filter(is_ours, medians):
            ratios = [f"{medians[peer].seconds / medians[ours].seconds:.2f}× {peer}" for peer in peers]
            if ratios:
                self._say(ours, f"is as fast as {', '.join(ratios)}")
        print(flush=True)

    def _check(self, records):
        if self.site.items:
            found = sorted(records, key=lambda record: str(record.get("sku")))
        else:  # nobody knows the documentation's pages but by crawling it, so all must agree
            found = sorted({(record["url"], record["title"]) for record in records})
            self._expected = self._expected or found
        if not found or found != self._expected:
            raise Failure(f"wrong records: {len(found)} for {len(self._expected)}")

    def _say(self, entrant, text):
        print(f"{self.name:8} {entrant:17} {text}", flush=True)


def chosen_entrants(site, options):
    everybody = site.entrants + site.slow_entrants
    if options.only:
        return [entrant for entrant in everybody if entrant in options.only]
    if options.all:
        return everybody
    return site.entrants


def draw(contests, file):
    panels = {}
    for contest in contests:
        if contest.results:
            panels[contest.site.title] = {entrant: asdict(result) for entrant, result in contest.medians().items()}
    if panels:
        subprocess.run([PEERS_PYTHON, HERE / "chart.py", file, json.dumps(panels)], check=True)


def parse_options():
    entrants = sorted({entrant for site in SITES.values() for entrant in site.entrants + site.slow_entrants})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", help=f"of {', '.join(SITES)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--items", type=int, help="the size of every shop, in place of its own")
    parser.add_argument("--only", action="append", choices=entrants, help="run just this entrant; may be repeated")
    parser.add_argument("--all", action="store_true", help="add the peers that are slow on a site")
    parser.add_argument("--chart", type=Path, help="draw the result into this file, anew after each site")
    options = parser.parse_args()
    if unknown := [name for name in options.sites if name not in SITES]:
        parser.error(f"there is no site {unknown[0]}: choose from {', '.join(SITES)}")
    if not PEERS_PYTHON.exists():
        parser.error("the peers are not installed: run `make bench`")
    return options


def main():
    options = parse_options()
    contests = []
    with serving() as base:
        for name in options.sites or [name for name in SITES if name != "docs" or DOCS.is_dir()]:
            site = SITES[name]
            if site.items and options.items:
                site = replace(site, items=options.items)
            contest = Contest(name, site)
            contests.append(contest)
            for entrant in chosen_entrants(site, options) * options.rounds:
                if entrant not in contest.failed:
                    contest.run(entrant, base)
            contest.summarise()
            if options.chart:
                draw(contests, options.chart)
    if failures := [f"{entrant} on {contest.name}" for contest in contests for entrant in sorted(contest.failed)]:
        sys.exit(f"Failed: {', '.join(failures)}")


if __name__ == "__main__":
    main()
