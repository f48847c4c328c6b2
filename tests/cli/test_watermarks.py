"""`${run.since}` and `${run.highest.FIELD}` over saved runs."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from pagemodel.crawl.watermarks import Watermark, look_up_watermark
from pagemodel.model.templates import WATERMARK
from repository import REPOSITORY
from sites import Reply, as_json

GUIDE = (REPOSITORY / "docs/guides/incremental.md").read_text(encoding="utf-8")
BY_TIME, BY_ID, WITH_A_START = re.findall(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)
PAGED = """
key: id
steps:
  - request: {url: "https://api.example/orders", query: {shop: "${input}", after: "${run.highest.id}"}}
  - paginate: {next: {json: $.next}}
  - each: {json: "$.orders[*]", optional: true}
  - extract: {id: {json: $.id}}
"""


class Orders:
    """Two orders a page. A shop in `broken` has no second page."""

    def __init__(self, serve, pagemodel):
        self.ids, self.broken, self._pagemodel = {"": [8, 9]}, set(), pagemodel
        self.site = serve({"/orders": self._page})

    def _page(self, visit):
        shop = visit.query.get("shop", "")
        if shop in self.broken and "more" in visit.query:
            return Reply(status=400)
        ids = [id_ for id_ in self.ids[shop] if id_ > int(visit.query.get("after", 0))]
        following = f"/orders?shop={shop}&after={ids[1]}&more=1" if ids[2:] else None
        return as_json({"orders": [{"id": id_, "status": "new"} for id_ in ids[:2]], "next": following})

    def run(self, text, *flags, status=0):
        """What the first request of each shop asked for."""
        self.site.visits.clear()
        model = self._pagemodel.model(text.replace("https://api.example/", self.site.url))
        self.last = self._pagemodel("run", model, *flags)
        assert self.last.status == status, self.last.err
        first = [visit.query for visit in self.site.asked("/orders") if "more" not in visit.query]
        return {query.get("shop", ""): query.get("after") or query.get("updated_since") for query in first}


@pytest.fixture
def orders(serve, pagemodel):
    return Orders(serve, pagemodel)


def test_the_highest_value_lasts_over_runs_that_find_nothing(orders, pagemodel):
    assert orders.run(BY_ID, "--save") == {"": None}
    orders.ids[""].append(10)
    assert [orders.run(BY_ID, "--save")[""] for _ in range(3)] == ["9", "10", "10"]
    assert sorted(pagemodel("export", pagemodel.name).column("id")) == [8, 9, 10]
    assert orders.run(BY_ID) == {"": None}


def test_a_backfill_goes_by_the_run_before_it_and_moves_nothing(orders):
    assert orders.run(BY_TIME, "--save", "--date", "2026-03-01") == {"": None}
    began = datetime.now(UTC).replace(microsecond=0)
    assert orders.run(BY_TIME, "--save") == {"": "2026-03-01T23:49:59Z"}
    assert orders.run(BY_TIME, "--save", "--date", "2026-03-05") == {"": "2026-03-01T23:49:59Z"}
    since = datetime.fromisoformat(orders.run(BY_TIME, "--save")[""])
    assert began <= since + timedelta(minutes=10) <= datetime.now(UTC)


def test_a_run_that_finds_nothing_moves_nothing(orders):
    orders.run(BY_TIME, "--save", "--date", "2026-03-01")
    orders.ids = {"": []}
    assert [orders.run(BY_TIME, "--save")[""] for _ in range(2)] == ["2026-03-01T23:49:59Z"] * 2


def test_a_first_run_may_have_a_value_to_start_from(orders):
    assert [orders.run(WITH_A_START, "--save")[""] for _ in range(2)] == ["8", "9"]


def test_only_an_input_that_was_read_completely_moves_on(orders):
    orders.ids = {"a": [1, 2, 3], "b": [4, 5, 6], "c": [7]}
    orders.broken = {"b"}
    orders.run(f"input: [a, b]{PAGED}", "--save", status=1)
    assert "the watermark of 1 input stays where it was" in orders.last.err
    orders.broken = set()
    assert orders.run(f"input: [a, b]{PAGED}", "--save", "--input", "c") == {"c": None}
    assert orders.run(f"input: [a, b, c]{PAGED}", "--save") == {"a": "3", "b": None, "c": "7"}


@pytest.mark.parametrize(
    ("text", "flags"), [(PAGED, ["--limit", "2"]), (PAGED.replace("$.next}", "$.next}, max_pages: 1"), [])]
)
def test_a_run_that_is_cut_short_moves_nothing(orders, text, flags):
    orders.ids = {"a": [1, 2, 3]}
    orders.run(f"input: a{text}", "--save", *flags)
    assert orders.run(f"input: a{text}", "--save") == {"a": None}


def test_a_held_run_moves_it_once_it_is_accepted(orders, pagemodel):
    text = f"checks: {{min_records: 5}}\n{BY_ID}"
    orders.run(text, "--save", status=1)
    assert orders.run(text, "--save", status=1) == {"": None}
    assert pagemodel("accept", orders.last.word_after("pagemodel accept ").strip("`")).status == 0
    assert orders.run(BY_ID, "--save") == {"": "9"}


def test_changed_steps_read_everything_again(orders):
    orders.run(BY_ID, "--save")
    assert orders.run(f"# A comment\nschedule: 15m\n{BY_ID}", "--save") == {"": "9"}
    assert orders.run(BY_ID.replace("status: {", "state: {"), "--save") == {"": None}


def test_a_replay_asks_what_the_recorded_run_asked(orders, pagemodel):
    text = f"archive: true\n{BY_ID}"
    orders.run(text, "--save")
    orders.ids[""].append(10)
    orders.run(text, "--save")
    assert orders.run(text, "--archive", pagemodel.name) == {}
    assert orders.last.column("id") == [10]


def test_a_time_in_the_future_is_not_the_highest(serve, pagemodel):
    times = ["2026-03-01T10:00:00+02:00", "2999-01-01T00:00:00Z", "2026-03-01T09:00:00Z", None]
    site = serve({"/": as_json([{"at": at} for at in times])})
    steps = '- each: {json: "$[*]"}\n- extract: {at: {json: $.at, optional: true}}'
    model = pagemodel.model(f"steps:\n- goto: {site.url}?from=${{run.highest.at}}\n{steps}")
    assert [pagemodel("run", model, "--save").status for _ in range(2)] == [0, 0]
    assert site.visits[-1].query == {"from": "2026-03-01T09:00:00Z"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("run.since", "2026-03-29T01:30:00Z"),
        ("run.since - 1h:%H:%M", "01:30"),  # the clocks have just gone forward
        ("run.since:%H:%MZ", "01:30Z"),
        ("run.since:%s", 1774747800),
        ("run.since-1d:%s000", 1774661400000),
        ("run.highest.id", "007"),
        ("run.highest.last-seen", "2026-03-01"),
        ("run.highest.last-seen-2d:%d.%m.", "27.02."),
        ("run.highest.other:%s", None),
    ],
)
def test_shifts_and_spellings(name, value):
    mark = Watermark("2026-03-29T01:30:00.5+00:00", {"id": "007", "last-seen": "2026-03-01"})
    assert look_up_watermark(WATERMARK.fullmatch(name), mark, "Europe/Prague") == value
