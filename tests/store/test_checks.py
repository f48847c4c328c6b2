import pytest

from databases import UNSTEADY, items
from pagemodel.errors import UsageError
from pagemodel.runs.acceptance import accept_run
from pagemodel.runs.publication import judge_and_publish


def test_an_empty_run_is_held_until_accepted(history):
    history.run(items(*"ab"))
    held = history.run([])
    assert (held.status, held.published, history.keys) == ("held", False, "ab")
    assert judge_and_publish(history.engine, history.plan) == held
    accepted = accept_run(history.engine, history.plan)
    assert (accepted.status, accepted.removed, history.keys) == ("success", 2, "")
    assert judge_and_publish(history.engine, history.plan) == accepted
    with pytest.raises(UsageError, match="published already"):
        accept_run(history.engine, history.plan)
    with pytest.raises(UsageError, match="has not finished"):
        accept_run(history.engine, history.start([]))


@pytest.mark.parametrize(
    ("counts", "checks", "status"),
    [
        ([20, 9], "{}", "held"),
        ([20, 10], "{}", "success"),
        ([19, 1], "{}", "success"),
        ([30, 30, 55, 28], "{}", "success"),
        ([30, 30, 90, 30], "{}", "held"),
        ([40, 5, 5, 5], "{}", "held"),
        ([10, 8], "{max_drop: 10%}", "held"),
        ([10, 9], "{max_drop: 10%}", "success"),
    ],
)
def test_a_drop_is_measured_against_recent_good_runs(history, counts, checks, status):
    verdicts = [history.run(items(*range(count)), top=f"key: id\nchecks: {checks}") for count in counts]
    assert verdicts[-1].status == status


def test_an_accepted_drop_is_the_new_normal(history):
    for count in (60, 60, 25):
        verdict = history.run(items(*range(count)))
    assert "recent runs had 60 records for the same inputs, this one has 25" in verdict.message
    accept_run(history.engine, history.plan)
    assert history.run(items(*range(24))).status == "success"


def test_counts_are_compared_over_equal_inputs_and_not_under_a_limit(history):
    big, small = items(*range(50)), items("a")
    history.run({"X": big, "Y": small})
    assert history.run({"Y": small}, own=False).status == "success"
    assert history.run({"X": big[:3], "Y": ["pending"]}, limit=3).status == "success"
    assert history.run({"X": big[:3], "Z": big}).status == "held"


def test_a_failure_explains_a_drop_only_in_a_run_that_is_red_anyway(history):
    history.run(items(*range(50)))
    found = [*items(0, price=2), "fail"]
    assert history.run(found, top="key: id\nchecks: {max_failed: 1}").status == "held"
    red = history.run(found)
    assert (red.status, red.published, red.changed, len(history.current)) == ("failed", True, 1, 50)
    assert "1 branch failed" in red.message


def test_a_mended_run_is_judged_again(history):
    history.run(items(*"abc"))
    assert not history.run(["fail"]).published
    history.mend(history.plan, {"": items(*"ab")})
    verdict = judge_and_publish(history.engine, history.plan)
    assert (verdict.status, verdict.removed, history.keys) == ("success", 1, "ab")


def test_zero_and_false_are_filled_and_empty_text_is_not(history):
    found = [{"id": str(number), "price": price} for number, price in enumerate([0, False, "", [], None])]
    assert "filled in 40%" in history.run(found, top="checks: {min_fill: {price: 50%}}").message


@pytest.mark.parametrize(
    ("reason", "after_first"), [("dead link", "ab"), ("robots.txt", "ab"), ("other host", "a"), ("excluded", "a")]
)
def test_a_new_skip_keeps_the_records_that_it_may_hide_for_one_run(history, reason, after_first):
    history.run({"X": items(*"ab"), "Y": items("y")})
    found = {"X": [*items("a"), ("skip", "/b", reason)], "Y": []}
    assert ("skipped links may hide" in history.run(found).message) == (after_first == "ab")
    assert history.keys == after_first
    history.run(found)
    assert history.keys == "a"


def test_an_unsteady_list_removes_only_what_two_runs_in_a_row_have_missed(history):
    history.run({"X": items(*"abc"), "Y": items(*"yz")})
    verdict = history.run({"X": [*items("a"), UNSTEADY], "Y": items("y")})
    assert (verdict.status, history.keys) == ("success", "abcy")
    assert "of 1 input are kept until a second run misses them" in verdict.message
    assert UNSTEADY.text in verdict.message
    assert history.run({"X": [*items("b"), UNSTEADY]}, own=False).removed == 1
    assert history.keys == "aby"
    assert history.timeline("b") == [(1, "added")]
    history.run({"X": items("b"), "Y": items("y")})
    assert history.keys == "by"


def test_an_edited_input_loses_nothing_to_its_unsteady_list(history):
    history.run({"old": items(*"abc")})
    assert history.run({"new": [*items("a"), UNSTEADY]}).removed == 0
    assert history.run({"new": [*items(*"ab"), UNSTEADY]}).removed == 1
    assert history.keys == "ab"


def rows(count):
    return {f"row {number}": items(number) for number in range(count)}


@pytest.mark.parametrize(
    ("before", "after"), [(rows(60), rows(2)), ({"Praha": items(*range(60))}, {"Prah": items(0, "x")})]
)
def test_a_run_that_would_shrink_the_stored_records_is_held_whatever_became_of_its_inputs(history, before, after):
    history.run(before)
    stored = history.current
    held = history.run(after)
    assert (held.status, held.published, history.current) == ("held", False, stored)
    assert held.message == "it would shrink the stored records from 60 to 2 (`max_drop` is 50%)"
    assert history.sql("select count(*) from pagemodel.changes where model = :model") == [(60,)]
    assert accept_run(history.engine, history.plan).status == "success"
    assert len(history.current) == 2
    assert history.run(after).status == "success"


@pytest.mark.parametrize(
    ("found", "options", "left"),
    [
        (rows(2), {"own": False}, 60),
        (rows(3), {"limit": 2}, 60),
        (rows(2), {"top": "key: id\nkeep: all"}, 60),
        (rows(2), {"on": -1}, 60),
        (rows(2), {"top": "key: id\nchecks: {max_drop: 100%}"}, 2),
        (rows(30), {}, 30),
        ({"other": items(*range(100, 160))}, {}, 60),
    ],
)
def test_a_run_that_does_not_shrink_them_is_not(history, found, options, left):
    history.run(rows(60))
    assert history.run(found, **options).status == "success"
    assert len(history.current) == left


def test_a_limit_that_is_not_reached_excuses_no_shrinking(history):
    history.run(items(*range(60)))
    assert history.run(items(0), limit=100).status == "held"


def test_what_a_mended_run_has_added_counts_for_it(history):
    history.run({"old": items(*range(30))})
    assert history.run({"new": [*items(*range(100, 128)), "fail"]}).added == 28
    history.mend(history.plan, {"new": items(128)})
    assert judge_and_publish(history.engine, history.plan).status == "success"
    assert len(history.current) == 29
