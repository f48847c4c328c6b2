"""How time and memory grow with the crawl: on the command line, and under a real scheduler."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from datetime import datetime
from pathlib import Path

import psutil
import psycopg
from shop import product, serving

from pagemodel.stack._ports import free_port
from pagemodel.stack.stack import local_stack

SHOP = (Path(__file__).parent / "models/static.yaml").read_text()
BY_CATEGORY = SHOP.replace("  - paginate", "  - follow: a.category\n  - paginate").replace("16", "8")
# The model, the path, and the items.
CRAWLS = {
    "small": (SHOP.replace("16", "2"), "/static/list/0/100/0", 100),
    "small_browser": ("engine: browser\n" + SHOP.replace("16", "2"), "/script/list/0/100/0", 100),
    "medium": (BY_CATEGORY, "/static/categories/5000", 5000),
    "large": (BY_CATEGORY, "/static/categories/50000", 50000),
    "browser": ("engine: browser\n" + SHOP.replace("16", "2"), "/static/list/0/1000/0", 1000),
}


@contextlib.contextmanager
def peak_memory(is_worker):
    """Gives a list whose one value is the most megabytes that any worker has held."""
    peak, over = [0], threading.Event()

    def watch():
        while not over.wait(0.5):
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    if is_worker(" ".join(process.cmdline())):
                        peak[0] = max(peak[0], process.memory_info().rss // 1_000_000)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        over.set()
        watcher.join()


def on_the_command_line(base, folder):
    model, output = folder / "shop.yaml", folder / "shop.jsonl"
    model.write_text(SHOP)
    for count in (5000, 50000):
        run = [Path(sys.executable).with_name("pagemodel"), "run", model, "--output", output]
        began = time.perf_counter()
        with peak_memory(lambda command: "pagemodel run" in command) as peak:
            subprocess.run([*run, "--input", f"{base}/static/list/0/{count}/0"], check=True, capture_output=True)
        assert len(output.read_text().splitlines()) == count
        print(f"pagemodel run  {count:6} items  {time.perf_counter() - began:6.1f} s  {peak[0]} MB", flush=True)


def _seconds(task):
    return (datetime.fromisoformat(task["end_date"]) - datetime.fromisoformat(task["start_date"])).total_seconds()


def under_airflow(base, folder, names):
    models = folder / "models"
    models.mkdir()
    for name in names:
        (models / f"{name}.yaml").write_text(f"{CRAWLS[name][0]}input: {base[name]}{CRAWLS[name][1]}\n")
    with local_stack(models, port=free_port()) as stack, psycopg.connect(stack.database_url, autocommit=True) as db:
        for name in names:
            dag, began = f"pagemodel.{name}", time.perf_counter()
            with peak_memory(lambda command: command.startswith("airflow worker")) as peak:
                run = stack.api.trigger(dag)
                while (state := stack.api.run_state(dag, run)) in ("queued", "running"):
                    time.sleep(1)
            seconds = time.perf_counter() - began
            rows = db.execute("SELECT data FROM pagemodel.records WHERE model = %s ORDER BY key", [name])
            assert state == "success", f"{name} ended as {state}"
            assert [data for [data] in rows] == [product(n) for n in range(CRAWLS[name][2])]
            tasks = [task for task in stack.api.task_instances(dag, run) if task["state"] == "success"]
            busy = sum(_seconds(task) for task in tasks if task["task_id"].startswith("replay")) / seconds
            line = f"{seconds:6.1f} s  {peak[0]} MB  {len(tasks)} tasks  {busy:.1f} slots busy on average"
            print(f"{name:14} {CRAWLS[name][2]:6} items  {line}", flush=True)


def parsing(folder):
    for number in range(500):
        (folder / f"shop_{number}.yaml").write_text(f"{SHOP}input: https://shop{number}.example/\n")
    code = (
        "import time, airflow.sdk; began = time.perf_counter(); from pagemodel_operator import build_dags;"
        "print(len(build_dags()), f'models parsed in {time.perf_counter() - began:.1f} s')"
    )
    env = os.environ | {"PAGEMODEL_MODELS": str(folder), "AIRFLOW_HOME": str(folder / "airflow")}
    subprocess.run([sys.executable, "-c", code], env=env, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of parse, run, {', '.join(CRAWLS)} (default: all)")
    parts = parser.parse_args().parts or ["parse", "run", *CRAWLS]
    with contextlib.ExitStack() as stack:

        def new_folder():
            return Path(stack.enter_context(tempfile.TemporaryDirectory()))

        os.environ["PAGEMODEL_HOME"] = str(new_folder())
        if "parse" in parts:
            parsing(new_folder())
        if "run" in parts:
            on_the_command_line(stack.enter_context(serving()), new_folder())
        if names := [name for name in CRAWLS if name in parts]:
            # A site each, since the models of one site share a pool and its strictest size.
            under_airflow({name: stack.enter_context(serving()) for name in names}, new_folder(), names)


if __name__ == "__main__":
    main()
