"""Times `pagemodel test` over a folder of models that share a browser's login, with the site shut down.

python benchmarks/offline_tests.py [--models 50]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))

from teams import SECRETS, Portal

MOST_SECONDS = 30


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(title: str, folder: Path, *arguments: str, **variables: str) -> tuple[set[str], float]:
    """Gives the models that failed, and the seconds."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("PAGEMODEL_")}
    env |= {"PAGEMODEL_HOME": str(folder / "home"), **variables}
    command = [Path(sys.executable).with_name("pagemodel"), "test", *arguments]
    cpu_before = cpu_of_children()
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True, check=False)
    seconds = time.monotonic() - started
    lines = done.stdout.splitlines()
    print(f"{title}: {seconds:.1f} s, {cpu_of_children() - cpu_before:.1f} s of CPU; {lines[-1]}", flush=True)
    return {line.split()[1].rstrip(":") for line in lines if line[:1].isupper()}, seconds


def replace_in(file: Path, old: str, new: str) -> None:
    file.write_text(file.read_text().replace(old, new))


def measure(folder: Path, count: int) -> bool:
    models = folder / "models"
    portal = Portal()
    portal.write_models(models, count)
    unrecorded, _ = timed("recording", folder, "--record", **SECRETS)
    portal.site.close()
    print(f"fixtures: {sum(file.stat().st_size for file in models.glob('fixtures/*/*')) / 1000:,.0f} kB")
    failed, seconds = timed("all models", folder)
    timed("one changed file", folder, "models/range_00.yaml")
    replace_in(models / "range_00.yaml", ".price", ".cost")
    failed_by_field, _ = timed("a selector changed in one model", folder)
    replace_in(models / "shared/login.yaml", "#user", "#email")
    failed_by_login, _ = timed("a selector changed in the login", folder)
    fails_just_its_models = failed_by_field == {"models/range_00.yaml"} and len(failed_by_login) == count
    return not (unrecorded or failed) and seconds < MOST_SECONDS and fails_just_its_models


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=50)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if measure(Path(scratch), parser.parse_args().models) else 1)
