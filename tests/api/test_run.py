import asyncio
import gc
import signal
import tempfile
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import pagemodel
from pagemodel.crawl import BreadthFirst


def names(records):
    return [record["name"] for record in records]


def hold(shop, path):
    """Makes a page wait for `go_on`."""
    usual = shop.site.routes["/item/*"]
    asked = threading.Event()
    go_on = threading.Event()

    def page(visit):
        asked.set()
        go_on.wait(60)
        return usual(visit)

    shop.site.routes[path] = page
    shop.model.write_text(shop.model.read_text() + "timeout: 100s\n")
    return asked, go_on


def test_a_green_run_gives_its_records_in_every_form(shop, tmp_path):
    result = pagemodel.run(shop.model).raise_for_status()
    assert names(result) == names(result.records) == ["saw", "axe", "awl"]
    assert (result.ok, result.published, len(result.records), result.report.done) == (True, False, 3, 4)
    assert result.to_arrow().to_pydict() == {"name": ["saw", "axe", "awl"], "price": [20, 1299.5, 3]}
    result.records.write("out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()[:2] == ["name,price", "saw,20"]


def test_records_go_into_pandas(shop):
    pytest.importorskip("pandas")
    frame = pagemodel.run(shop.model).to_pandas()
    assert frame["price"].sum() == 1322.5
    with pytest.raises(pagemodel.UsageError, match="to_dict"):
        pagemodel.run(shop.model, frame)


def test_a_red_run_has_its_good_records_and_its_failures(shop):
    shop.prices["axe"] = "free"
    result = pagemodel.run(shop.model)
    assert (result.ok, result.status, names(result)) == (False, "failed", ["saw", "awl"])
    [failure] = result.failures
    assert failure.url == f"{shop.site.url}item/axe"
    assert "free" in failure.evidence[-1].read_text()
    with pytest.raises(pagemodel.RunFailed, match=r"(?s)1 branch failed.*item/axe") as raised:
        result.raise_for_status()
    assert raised.value.result is result


def test_arguments_overrule_the_model(shop):
    steps = "[goto: '${input.url}', follow: a.item, extract: {name: h1, day: {value: '${run.date}'}}]"
    model = pagemodel.parse_model(f"engine: browser\nsite: {{rate: 1000/s}}\nsteps: {steps}")
    result = pagemodel.run(model, {"url": shop.site.url}, engine="http", limit=1, date="2026-02-03")
    assert list(result) == [{"name": "saw", "day": "2026-02-03"}]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"inputs": []}, "one or more"),
        ({"limit": 0}, "1 or more"),
        ({"engine": "lynx"}, "auto, browser, http"),
        ({"date": "soon"}, "such as 2026"),
        ({"strategy": "breadth"}, "did you mean `breadth_first`"),
        ({"strategy": BreadthFirst}, "an object with a method"),
        ({"model": "steps:\n- goto: x"}, "parse_model"),
    ],
)
def test_a_bad_call_fetches_nothing(shop, arguments, words):
    with pytest.raises(pagemodel.UsageError, match=words):
        pagemodel.run(**{"model": shop.model, **arguments})
    assert shop.site.visits == []


def test_a_strategy_orders_the_pages_but_not_the_records(shop):
    class ByLink:
        def priority(self, branch):
            return branch.link or ""

    assert names(pagemodel.run(shop.model, strategy=ByLink())) == ["saw", "axe", "awl"]
    assert shop.opened() == ["awl", "axe", "saw"]


def test_it_runs_inside_a_loop_and_in_other_threads_without_signal_handlers(shop, monkeypatch):
    async def cell():
        return pagemodel.run(shop.model)

    async def both():
        return await asyncio.gather(pagemodel.run_async(shop.model), pagemodel.run_async(shop.model, limit=1))

    handled = []
    monkeypatch.setattr(signal, "signal", lambda number, _: handled.append(number))
    with ThreadPoolExecutor(1) as thread:
        results = [thread.submit(asyncio.run, cell()).result(), *thread.submit(asyncio.run, both()).result()]
    results.append(pagemodel.run(shop.model))
    assert [len(result.records) for result in results] == [3, 3, 1, 3]
    assert handled == []


def test_records_take_no_memory_and_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    make = pagemodel.Records
    tracemalloc.start()
    try:
        records = make(({"text": "x" * 10_000} for _ in range(1000)), ["text"])
        assert sum(len(record["text"]) for record in records) == 10**7
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10**6
    del records
    gc.collect()
    assert list(tmp_path.glob("*.jsonl")) == []


def test_saved_runs_are_read_back_with_their_changes(shop, saving):
    name = shop.model.stem
    first = pagemodel.run(shop.model, save=True)
    shop.prices = {"saw": 25, "axe": 1299.5}
    second = pagemodel.run(shop.model, save=True)
    assert (second.published, second.added, second.changed, second.removed) == (True, 0, 1, 1)
    assert list(pagemodel.records(name)) == list(second)
    assert list(pagemodel.records(name, run=first.run)) == list(first)
    changes = pagemodel.changes(name).to_arrow().to_pydict()
    assert changes["change"] == ["changed", "removed"]
    assert changes["after"] == [{"name": "saw", "price": 25}, None]
    with pytest.raises(pagemodel.UsageError, match="has published nothing"):
        pagemodel.records("nobody")


def test_ctrl_c_publishes_nothing_and_the_same_call_resumes(shop, saving):
    asked, go_on = hold(shop, "/item/awl")
    main = threading.main_thread().ident
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=lambda: asked.wait(60) and signal.pthread_kill(main, signal.SIGINT)).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            pagemodel.run(shop.model, save=True)
    finally:
        signal.signal(signal.SIGINT, usual)
        go_on.set()
    with pytest.raises(pagemodel.UsageError, match="has published nothing"):
        pagemodel.records(shop.model.stem)
    assert names(pagemodel.run(shop.model, save=True)) == ["saw", "axe", "awl"]
    assert shop.opened().count("saw") == 1


@pytest.mark.slow
def test_cancelling_closes_the_browser(shop):
    asked, go_on = hold(shop, "/item/saw")
    before = set(psutil.Process().children(recursive=True))

    async def cancel_midway():
        task = asyncio.create_task(pagemodel.run_async(shop.model, engine="browser"))
        assert await asyncio.to_thread(asked.wait, 120)
        started = set(psutil.Process().children(recursive=True)) - before
        assert any("chrom" in process.name() for process in started)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return started

    started = asyncio.run(cancel_midway())
    go_on.set()
    _, alive = psutil.wait_procs(started, timeout=10)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
