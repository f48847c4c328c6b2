"""Which models need somebody."""

import random
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from databases import History, day, items
from pagemodel.crawl.branches.outcome import Note, NoteKind
from pagemodel.model import parse_model
from pagemodel.runs.acceptance import accept_run
from pagemodel.store.delivery.outbox import note_problem, owed
from pagemodel.store.ledger.stages import abandon
from pagemodel.studio.host import LatestDagRun, Scheduled
from pagemodel.studio.operations._drift import Figures, find_drifts
from pagemodel.studio.operations._lateness import missed_start

STEPS = "steps: [{extract: {id: h1}}]"
NOON = datetime(2026, 3, 4, 12, tzinfo=UTC)


def drifts(*oldest_first, counts_vary=False):
    """Of daily runs. Each is a count, or a count with the fill of `price` and then warnings."""
    figures = []
    for number, run in enumerate(oldest_first):
        records, share, *warnings = run if isinstance(run, tuple) else (run, 1)
        figures.append(
            Figures(run=str(number), started_at=day(number), records=records, fill={"price": share}, warnings=warnings)
        )
    return [(drift.words, drift.first.run) for drift in find_drifts(figures[::-1], counts_vary=counts_vary)]


def test_a_step_in_the_count_shows_until_it_is_the_new_normal():
    usual = [100, 104, 98, 101, 100]
    fell = [("Its count of records is 70, where about 100 is usual.", "5")]
    assert drifts(*usual, 70) == drifts(*usual, 72, 69, 70) == fell
    assert drifts(*usual, 170)
    assert not drifts(*usual, *[70] * 7)
    assert not drifts(*usual, 70, 100)


@pytest.mark.parametrize(
    "counts",
    [
        [100, 100, 100, 100, 60],
        [12, 12, 12, 12, 12, 7],
        [100, 100, 40, 40, 100, 100, 100, 100, 100, 38],
        [100, 110, 121, 133, 146, 161, 177, 195],
    ],
    ids=["too few runs", "too few records", "weekends", "growth"],
)
def test_ordinary_counts_are_no_drift(counts):
    assert not drifts(*counts)


@pytest.mark.parametrize(("size", "swing"), [(30, 0.15), (300, 0.05), (300, 0.15), (300, 0.3)])
def test_chance_alone_seldom_makes_a_drift(size, swing):
    chance = random.Random(1)

    def run():
        records = max(1, round(chance.gauss(size, size * swing)))
        return records, sum(chance.random() < 0.6 for _ in range(records)) / records

    year = [run() for _ in range(365)]
    assert sum(bool(drifts(*year[max(0, end - 30) : end])) for end in range(1, 365)) <= 2


def test_news_drifts_only_by_drying_up():
    usual = [40, 42, 41, 40, 43]
    assert not drifts(*usual, 12, counts_vary=True)
    assert drifts(*usual, (0, 0), counts_vary=True) == [("It finds no records, where about 41 is usual.", "5")]


def test_a_field_that_empties_and_a_warning_that_stays_are_drifts():
    usual = [(100, 0.9, "line 2: page 3 is slow")] * 5
    assert drifts(*usual, (100, 0.4)) == [("`price` is filled in 40% of records, where 90% is usual.", "5")]
    assert drifts(*[3] * 5, (3, 0))
    assert not drifts(*usual, (100, 0.8))
    assert not drifts(*usual, *[(100, 0.9, "line 2: page 7 is slow")] * 2)
    warned = (100, 0.9, "line 4: the list has a pager")
    assert not drifts(*usual, warned)
    assert drifts(*usual, warned, warned) == [("It has a warning that it did not have before.", "5")]


@pytest.mark.parametrize(
    ("schedule", "last_start", "next_run", "due"),
    [
        ("'0 6 * * *'", -30 * 60, -6 * 60, -6 * 60),
        ("'0 6 * * *'\ntimezone: Europe/Prague", -55 * 60, -7 * 60, -31 * 60),
        ("'0 6 * * *'", -6 * 60 + 1, 18 * 60, None),
        ("'50 11 * * *'", -24 * 60, -10, None),
        ("'*/5 * * * *'", -120, -1, -115),
        ("5m", -120, 0, -115),
        ("'@quarterly'", -100 * 24 * 60, -60, -60),
        ("'0 6 * * *'", -30 * 24 * 60, 18 * 60, None),
    ],
    ids=["missed", "zone", "on time", "in grace", "often", "interval", "preset", "newly scheduled"],
)
def test_a_run_is_late_against_its_schedule(schedule, last_start, next_run, due):
    def at(minutes):
        return None if minutes is None else NOON + timedelta(minutes=minutes)

    model = parse_model(f"schedule: {schedule}\n{STEPS}", "a.yaml")
    assert missed_start(model, Scheduled(False, at(next_run), NOON), at(last_start), NOON) == at(due)


@pytest.fixture
def shop(studio, database):
    studio.write("shop", STEPS)
    return History(database, "shop")


def concerns(studio, user="admin"):
    [model] = studio.client(user).get("/api/models").json()["models"]
    return [(one["kind"], one["action"] and one["action"]["page"]) for one in model["concerns"]]


def test_a_bad_run_stands_until_a_whole_one_is_good(studio, shop):
    shop.run([*items(1), "fail"])
    failed = [("failed", f"/runs/{shop.plan.run}/failures")]
    assert concerns(studio) == failed
    shop.run(items(1), limit=1)
    shop.start(items(1))
    assert concerns(studio) == failed
    studio.host.add_user("outsider", {"view"})
    assert concerns(studio, "outsider") == [("failed", None)]
    studio.host.paused.add("shop")
    assert concerns(studio) == []
    studio.host.paused.clear()
    shop.run(items(1, 2))
    assert concerns(studio) == []


def test_a_cause_is_quoted_only_to_those_who_may_inspect(studio, shop):
    shop.run([*items(1), "fail", "fail"])
    studio.host.add_user("outsider", {"view"})
    overviews = [studio.client(user).get("/api/models/shop/overview").json() for user in ("viewer", "outsider")]
    assert [overview["concerns"][0]["detail"] for overview in overviews] == ["One of them: it broke", None]


def test_more_models_take_no_more_queries(studio, shop, database):
    def queries():
        asked = []

        def note(_connection, _cursor, statement, *_):
            asked.append(statement)

        sa.event.listen(database, "before_cursor_execute", note)
        studio.viewer.get("/api/models").raise_for_status()
        sa.event.remove(database, "before_cursor_execute", note)
        return len(asked)

    shop.run(items(1))
    for_one = queries()
    for name in "abc":
        studio.write(name, STEPS)
        History(database, name).run([*items(1), "fail"])
    assert queries() == for_one


def test_a_held_run_and_an_old_delivery_need_somebody(studio, shop, database):
    shop.run(items(*range(30)), top="key: id\ndeliver: {folder: lake}")
    assert concerns(studio) == []
    with database.begin() as connection:
        note_problem(connection, *owed(connection), "it is full")
    undelivered = ("undelivered", f"/runs/{shop.plan.run}")
    shop.run(items(1))
    assert concerns(studio) == [("held", f"/runs/{shop.plan.run}"), undelivered]
    accept_run(database, shop.plan)
    assert concerns(studio) == [undelivered]


def test_a_paused_models_held_run_shows_while_it_can_be_accepted(studio, shop):
    shop.run(items(*range(30)))
    shop.run(items(1))
    held = [("held", f"/runs/{shop.plan.run}")]
    studio.host.paused.add("shop")
    assert concerns(studio) == held
    abandon(shop.engine, shop.start(items(1)).run, "its DAG was paused")
    assert concerns(studio) == held
    shop.sql("update pagemodel.runs set pruned_at = now() where model = :model")
    assert concerns(studio) == []


def test_drift_is_found_in_any_field_and_ends_with_an_edit(studio, shop):
    for _ in range(5):
        shop.run(items(*range(30)))
    warning = Note(NoteKind.WARNING, "line 2: the list has a pager")
    for _ in range(2):
        shop.run([*items(*range(30), price=None), warning])
    assert [kind for kind, _ in concerns(studio)] == ["drifting", "drifting"]
    shop.run([*items(*range(30), price=None), warning], top="key: id\ndescription: No prices")
    assert concerns(studio) == []


def test_a_run_that_does_not_begin_or_does_not_end_is_late(studio, shop):
    def kinds(dag_run_id, state, minutes_ago):
        since = datetime.now(UTC) - timedelta(minutes=minutes_ago)
        studio.host.latest_dag_runs["shop"] = LatestDagRun(dag_run_id, state, since)
        return [kind for kind, _ in concerns(studio)]

    assert (kinds("first", "queued", 5), kinds("first", "queued", 45)) == ([], ["late"])
    for _ in range(3):
        shop.run(items(1))
    studio.start("shop", dag_run_id="slow")
    assert (kinds("slow", "running", 5), kinds("slow", "running", 45)) == ([], ["late"])


def test_records_are_the_current_ones_and_not_the_last_runs(studio, shop):
    def records():
        return studio.viewer.get("/api/models/shop/overview").json()["records"]

    assert records() is None
    shop.run(items(1, 2, 3), top="key: id\nkeep: all")
    shop.run(items(4), top="key: id\nkeep: all")
    shop.run([])
    assert records() == 4
    shop.run(items(1, 4))
    assert records() == 2
