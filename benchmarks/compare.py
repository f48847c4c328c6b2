"""pagemodel beside its peers: whole processes, interleaved, with every record checked."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from shop import DOCS, product, serving

from pagemodel.page.browser.session import CHROMIUM_ARGUMENTS, WITHOUT_PICTURES
from pagemodel.stack.driver import local_capabilities

HERE = Path(__file__).parent
# The path, the items, the concurrency, and who takes part.
SITES = {
    "static": ("/static/list/0/5000/0", 5000, 16, ["pagemodel", "pagemodel http", "scrapy"]),
    "script": ("/script/list/0/300/0", 300, 2, ["pagemodel", "scrapy", "crawlee", "playwright"]),
    "app": ("/app/300", 300, 2, ["pagemodel", "scrapy", "crawlee"]),
    "docs": ("/docs/index.html", None, 16, ["pagemodel", "pagemodel http", "scrapy"]),
}


def command(who, site, url, output, peers):
    if who.startswith("pagemodel"):
        run = [Path(sys.executable).with_name("pagemodel"), "run", HERE / f"models/{site}.yaml"]
        return [*run, "--input", url, "--output", output, *(["--engine", "http"] if "http" in who else [])]
    return [peers, HERE / f"peers/with_{who}.py", site, url, str(SITES[site][2]), output]


def measure(who, site, base, peers):
    """Gives the seconds, the site's requests, and the records in an order of their own."""
    env = {"BENCH_BROWSER": local_capabilities()["goog:chromeOptions"]["binary"]}
    env["BENCH_FLAGS"] = json.dumps([*CHROMIUM_ARGUMENTS, *WITHOUT_PICTURES])
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "records.jsonl")
        began = time.perf_counter()
        call = command(who, site, base + SITES[site][0], output, peers)
        done = subprocess.run(
            call, env=os.environ | env | {"PAGEMODEL_HOME": folder}, cwd=folder, capture_output=True, text=True
        )
        seconds = time.perf_counter() - began
        if done.returncode:
            sys.exit(f"{who} failed on {site}:\n{done.stderr[-3000:]}")
        records = sorted(map(json.loads, output.read_text().splitlines()), key=lambda r: r.get("sku") or r["url"])
    with urlopen(f"{base}/requests") as answer:
        return seconds, len(json.load(answer)), records


def compare(site, base, peers, rounds, only):
    count, entrants = SITES[site][1], [who for who in SITES[site][3] if not only or who in only]
    expected = count and [product(n) for n in range(count)]
    times, requests = {who: [] for who in entrants}, {}
    for who in entrants * rounds:
        seconds, requests[who], records = measure(who, site, base, peers)
        if not count:  # nobody knows the documentation's pages but by crawling it, so all must agree
            records = sorted({(record["url"], record["title"]) for record in records})
            expected = expected or records
        if records != expected:
            sys.exit(f"{who} gave wrong records on {site}: {len(records)} for {len(expected)}")
        times[who].append(seconds)
    for who, seconds in times.items():
        middle = statistics.median(seconds)
        took = f"{middle:6.1f} s ({min(seconds):.1f}–{max(seconds):.1f})"
        print(
            f"{site:7} {who:15} {took}  {len(expected) / middle:6.1f} records/s  {requests[who]} requests",
            flush=True,
        )
    return {who: len(expected) / statistics.median(seconds) for who, seconds in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", help=f"of {', '.join(SITES)} (default: all)")
    parser.add_argument("--peers", default=sys.executable, help="the Python that has the peers installed")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", action="append", help="run this entrant alone")
    parser.add_argument("--chart", type=Path, help="draw the result into this file")
    options = parser.parse_args()
    sites = options.sites or [site for site in SITES if site != "docs" or DOCS.is_dir()]
    with serving() as base:
        speeds = {site: compare(site, base, options.peers, options.rounds, options.only) for site in sites}
    if options.chart:
        subprocess.run([options.peers, HERE / "chart.py", options.chart, json.dumps(speeds)], check=True)


if __name__ == "__main__":
    main()
