"""Reports, verdicts and coverage, on a scratch ledger."""

from types import SimpleNamespace

import pytest

from databases import UNSTEADY, History, items
from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.branches.outcome import EngineReason, Note, NoteKind, SkipReason
from pagemodel.store.database import scratch
from pagemodel.store.judging.causes import read_causes
from pagemodel.store.judging.checks import check_records, check_shrinking
from pagemodel.store.judging.coverage import Coverage, InputCoverage, Shortfall, read_coverage
from pagemodel.store.judging.report import Report
from pagemodel.store.judging.verdict import judge_unsaved, summary
from pagemodel.store.kinds import RunStatus
from pagemodel.store.ledger.runs import read_run

TWO_OF_THREE = [
    Note(NoteKind.ITEMS, "list", ["a", "b"]),
    Note(NoteKind.ITEMS, "list", ["b"]),
    Note(NoteKind.TOTAL, "list", [3, 4, ["Lamps"]]),
]


@pytest.fixture
def ledger(tmp_path):
    engine = scratch(tmp_path)
    yield History(engine)
    engine.dispose()


def judged(ledger, found, **options):
    return judge_unsaved(ledger.engine, ledger.start(found, **options))


def coverage_of(ledger, found, **options):
    plan = ledger.start(found, **options)
    report = judge_unsaved(ledger.engine, plan).report
    with ledger.engine.connect() as connection:
        return read_coverage(connection, plan, read_run(connection, plan.run), report)


def test_a_report_counts_every_branch_and_repeated_key(ledger):
    found = [*items("a", "b", "b"), *items("a", price=2), "fail", "pending", ("skip", "/x", SkipReason.DEAD_LINK)]
    verdict = judged(ledger, found)
    assert verdict.report.lines() == [
        "2 records; 2 repeated keys left out, 1 with other values",
        "4 branches: 1 done, 1 failed, 1 unfinished, 1 skipped (dead link)",
    ]
    assert verdict.status == RunStatus.FAILED
    assert verdict.message == "1 branch is unfinished; 1 branch failed"


@pytest.mark.parametrize(
    ("allowed", "status"), [("1", "failed"), ("2", "success"), ("50%", "failed"), ("70%", "success")]
)
def test_max_failed_is_a_count_or_a_share_of_the_branches(ledger, allowed, status):
    top = f"key: id\nchecks: {{max_failed: {allowed}}}"
    assert judged(ledger, [*items("a"), "fail", "fail"], top=top).status == status


def test_what_lies_past_the_limit_is_skipped_even_if_it_failed(ledger):
    verdict = judged(ledger, [*items("a", "b"), "fail", "pending"], limit=2)
    assert verdict.status == RunStatus.SUCCESS
    assert verdict.report.skipped == {"limit": 2}


def test_a_list_with_fewer_items_than_its_total_fails_the_run_unless_it_was_cut(ledger):
    message = "line 4: the site states a total of 3 items, but the list had 2 (Lamps)"
    assert judged(ledger, [*items("a"), *TWO_OF_THREE]).message == message
    assert judged(ledger, [*items("a"), *TWO_OF_THREE, "cut"]).status == RunStatus.SUCCESS


def test_many_list_endings_that_differ_in_their_counts_go_together(ledger):
    endings = [Note(NoteKind.LIST, f"line 2: {count} of {count} stated") for count in range(1, 12)]
    assert len(judged(ledger, endings[:10]).report.lists) == 10
    assert judged(ledger, endings).report.lists == {"line 2: all stated": 11}


def test_a_healthy_run_that_needed_a_browser_reports_no_failure_of_http():
    engines = {f"browser ({reason})": 1 for reason in EngineReason} | {"http": 1200, "http (some other reason)": 2}
    line = Report(engines=engines).lines()[-1]
    assert "fail" not in line
    assert f"1 by browser ({EngineReason.PAGE_NEEDS_BROWSER.wording})" in line
    assert line.endswith("1,200 by http, 2 by http (some other reason)")


def test_a_summary_has_one_digest_whether_its_status_is_new_or_was_stored(ledger):
    plan = ledger.start(items("a"))
    assert digest(summary(plan, judge_unsaved(ledger.engine, plan))["status"]) == digest("success")


def test_failures_with_one_cause_are_grouped(ledger):
    plan = ledger.start({"one": ["fail"], "two": ["fail", "fail"]})
    with ledger.engine.connect() as connection:
        [cause] = read_causes(connection, read_run(connection, plan.run))
    assert (cause.example, cause.varies, len(cause.branches)) == ("it broke", False, 3)


def test_min_records_wants_no_more_than_the_limit(ledger):
    top = "key: id\nchecks: {min_records: 3}"
    assert judged(ledger, items("a"), top=top).message == "1 record is fewer than `min_records` (3)"
    assert judged(ledger, items("a", "b"), top=top, limit=2).status == RunStatus.SUCCESS


def test_a_near_miss_of_min_fill_does_not_read_as_a_pass(ledger):
    plan = ledger.start([], top="key: id\nchecks: {min_fill: {price: 90%}}")
    report = Report(records=1000)
    assert check_records(plan, report, {"price": 0.9}, {}) == []
    assert check_records(plan, report, {"price": 0.899}, {"price": 1.0}) == [
        "price was filled in 100% of records, now 89% (`min_fill` is 90%)"
    ]


@pytest.mark.parametrize(
    ("checks", "before", "after", "is_doubted"),
    [
        ("{}", 20, 10, False),
        ("{}", 20, 9, True),
        ("{}", 19, 0, False),
        ("{max_drop: 10%}", 10, 9, False),
        ("{max_drop: 10%}", 10, 8, True),
        ("{max_drop: 0%}", 10, 11, False),
    ],
)
def test_stored_records_may_shrink_by_max_drop(ledger, checks, before, after, is_doubted):
    plan = ledger.start([], top=f"key: id\nchecks: {checks}")
    unpublished = SimpleNamespace(added=None, removed=None)
    assert bool(check_shrinking(plan, unpublished, before, after)) == is_doubted


@pytest.mark.parametrize(
    ("more", "limit", "shortfall"),
    [
        ([], None, None),
        ([], 3, None),
        ([], 2, Shortfall.LIMIT_REACHED),
        (["fail"], None, Shortfall.INCOMPLETE),
        (TWO_OF_THREE, None, Shortfall.INCOMPLETE),
        (["cut"], None, Shortfall.LIST_CUT),
    ],
)
def test_a_run_that_fell_short_covers_no_input(ledger, more, limit, shortfall):
    coverage = coverage_of(ledger, {"one": items("a"), "two": [*items("b"), *more]}, limit=limit)
    assert coverage.partial is shortfall
    assert (coverage.of_input("one") is InputCoverage.COMPLETE) == (shortfall is None)


def test_a_list_that_moved_makes_only_its_own_input_unsteady(ledger):
    coverage = coverage_of(ledger, {"one": items("a", "a", "b"), "two": [UNSTEADY]})
    assert coverage.records == {"one": 2, "two": 0}
    assert coverage.of_input("one") is InputCoverage.COMPLETE
    assert coverage.of_input("two") is InputCoverage.UNSTEADY


def test_a_skip_that_may_hide_records_outweighs_a_list_that_moved():
    coverage = Coverage(records={"a": 1}, broken=set(), skips={}, hidden={"a"}, unsteady={"a": "moved"}, partial=None)
    assert coverage.of_input("a") is InputCoverage.INCOMPLETE
