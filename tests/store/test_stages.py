"""How a stage's branches are dealt to its tasks."""

import pytest

from pagemodel.store.ledger.stages import assign_batches, assignment_of, batch_count


@pytest.mark.parametrize(
    ("size", "concurrency", "last_stage", "tasks"),
    [
        (0, 2, True, 0),
        (2, 1, True, 2),
        (4, 2, True, 4),
        (5, 1, True, 2),
        (20, 16, True, 3),
        (20, 16, False, 16),
        (50_000, 16, True, 16),
    ],
)
def test_the_number_of_tasks_is_bounded(size, concurrency, last_stage, tasks):
    assert batch_count(size, concurrency, last_stage=last_stage) == tasks


def test_batches_are_even_and_dealing_again_gives_those_with_work_left(history, database):
    plan = history.start(["pending"] * 31, top="site: {concurrency: 3}")
    batches = assign_batches(database, plan, 0, last_stage=False)
    assert [(batch.task, batch.size) for batch in batches] == [("1.1", 11), ("1.2", 10), ("1.3", 10)]
    assert assign_batches(database, plan, 0, last_stage=False) == batches

    for task, state in (("1.1", "done"), ("1.2", "failed")):
        query = "update pagemodel.branches set state = :state where run = :run and task = :task"
        history.sql(query, run=plan.run, task=task, state=state)
    assert assign_batches(database, plan, 0, last_stage=False) == batches[1:]


def test_a_crawl_gets_every_slot_however_few_links_it_starts_with(history, database):
    plan = history.start(["pending"], top="site: {concurrency: 3}")
    history.sql("update pagemodel.branches set level = 1 where run = :run and state = 'pending'", run=plan.run)
    assert [batch.size for batch in assign_batches(database, plan, 1, last_stage=True)] == [1, 0, 0]


def test_a_task_hands_off_only_to_a_stage_that_is_still_to_be_dealt(history, database):
    def hands_off(plan, last_stage=False):
        return assignment_of(database, plan, "1.1", last_stage=last_stage).hands_off

    plan, limited = history.start(["pending"]), history.start(["pending"], limit=5)
    for each in (plan, limited):
        assign_batches(database, each, 0, last_stage=False)
    assert (hands_off(plan), hands_off(plan, last_stage=True), hands_off(limited)) == (True, False, False)
    assign_batches(database, plan, 1, last_stage=True)
    assign_batches(database, plan, 0, last_stage=False)
    assert not hands_off(plan)
