"""Checks that ten times the size takes at most 12 times the time and the requests, for each array command."""

import argparse
import asyncio
import contextlib
import fnmatch
import json
import os
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil
from growth_shapes import SHAPES
from growth_site import Site

from pagemodel.model.step import usable_shapes

MOST_GROWTH = 12
_TOO_SHORT_SECONDS = 0.1  # beyond start-up, to take a ratio of
_HEADING = f"{'':24}{'items':>16}{'seconds':>14}{'CPU':>14}{'requests':>14}{'MB':>12}   times  without start-up"


class Measure(NamedTuple):
    """What one whole process took."""

    size: int
    seconds: float
    cpu: float  # with that of the children that it has waited for
    requests: int
    megabytes: int  # its resident peak, without its browser


class BadRun(Exception):
    """A run has failed, or has not given the site's records."""


def _write_model(shape, size, site, folder):
    source = "{file: inputs.txt}"
    if shape.path:
        source = json.dumps(site.url + shape.path.format(size))
    else:
        (folder / "inputs.txt").write_text("".join(f"{site.url}/item/{n}\n" for n in range(size)))
    concurrency = 16 if shape.engine == "http" else 2
    model = folder / "growth.yaml"
    model.write_text(
        f"engine: {shape.engine}\nsite: {{concurrency: {concurrency}, rate: 100000/s}}\n"
        f"input: {source}\nsteps: [goto: '${{input}}', {shape.steps}]\n"
    )
    return model


def _cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


async def _peak_megabytes(process):
    peak = 0
    with contextlib.suppress(psutil.Error):
        watched = psutil.Process(process.pid)
        while process.returncode is None:
            peak = max(peak, watched.memory_info().rss)
            await asyncio.sleep(0.05)
    return peak // 1_000_000


async def measure(shape, size, site, folder):
    output = folder / "growth.jsonl"
    command = [Path(sys.executable).with_name("pagemodel"), "run", _write_model(shape, size, site, folder)]
    command += ["--output", output]
    if shape.limit:
        command += ["--limit", str(shape.limit)]
    site.requests = 0
    cpu_before = _cpu_of_children()
    began = time.perf_counter()
    env = os.environ | {"PAGEMODEL_HOME": str(folder)}
    process = await asyncio.create_subprocess_exec(*command, env=env, stderr=asyncio.subprocess.PIPE)
    peak = asyncio.create_task(_peak_megabytes(process))
    _, said = await process.communicate()
    seconds = time.perf_counter() - began
    if process.returncode:
        raise BadRun(said.decode()[-1000:])
    records = [json.loads(line) for line in output.read_text().splitlines()]
    if records != [{"n": n} for n in range(shape.limit or size)]:
        raise BadRun(f"at a size of {size:,}, its {len(records):,} records are not the site's")
    return Measure(size, seconds, _cpu_of_children() - cpu_before, site.requests, await peak)


def _line(name, small, large, start_up):
    work = small.seconds - start_up.seconds
    net = "-"
    if work > _TOO_SHORT_SECONDS:
        net = f"{(large.seconds - start_up.seconds) / work:.1f}"
    return (
        f"{name:24}{small.size:8}{large.size:8}{small.seconds:8.1f}{large.seconds:6.1f}{small.cpu:8.1f}{large.cpu:6.1f}"
        f"{small.requests:8}{large.requests:6}{small.megabytes:7}{large.megabytes:5}"
        f"{large.seconds / small.seconds:8.1f}{net:>8}"
    )


async def check(names, share, folder):
    """Gives the names of the shapes that fail."""
    failed = []
    start_ups = {}
    async with Site() as site:
        for engine in sorted({SHAPES[name].engine for name in names}):
            tries = [await measure(SHAPES["each"]._replace(engine=engine), 1, site, folder) for _ in range(3)]
            start_ups[engine] = min(tries, key=lambda one: one.seconds)
            print(f"start-up with `engine: {engine}`: {start_ups[engine].seconds:.1f} s")
        print(_HEADING)
        for name in names:
            shape = SHAPES[name]
            size = round(shape.size * share)
            try:
                small = await measure(shape, size, site, folder)
                large = await measure(shape, 10 * size, site, folder)
            except BadRun as problem:
                print(f"{name}: {problem}", flush=True)
                failed.append(name)
                continue
            print(_line(name, small, large, start_ups[shape.engine]), flush=True)
            if max(large.seconds / small.seconds, large.requests / small.requests) > MOST_GROWTH:
                failed.append(name)
    return failed


def unchecked_commands():
    checked = {name.partition("-")[0] for name in SHAPES}
    return [command for command, step in usable_shapes().items() if step.forks and command not in checked]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"names or patterns, of {', '.join(SHAPES)} (default: all)")
    parser.add_argument("--share", type=float, default=1, help="of each shape's usual size")
    arguments = parser.parse_args()
    if unchecked := unchecked_commands():
        sys.exit(f"add a shape to growth_shapes.py for each of these array commands: {', '.join(unchecked)}")
    names = []
    for pattern in arguments.shapes or ["*"]:
        if not (matching := fnmatch.filter(SHAPES, pattern)):
            parser.error(f"there is no shape `{pattern}`")
        names += matching
    with tempfile.TemporaryDirectory() as folder:
        if failed := asyncio.run(check(names, arguments.share, Path(folder))):
            sys.exit(f"these failed, or grow more than {MOST_GROWTH} times: {', '.join(failed)}")


if __name__ == "__main__":
    main()
