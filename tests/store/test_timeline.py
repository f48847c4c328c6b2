"""When a key was in its table. Moments are given as day numbers."""

from databases import day
from pagemodel.store.history._timeline import NEVER, Calendar, Sighting, timeline


def days(numbers):
    return [day(number) for number in sorted(numbers)]


def calendar(runs, *, incomplete=(), unsteady=(), drops=()):
    complete = set(runs) - {*incomplete, *unsteady}
    return Calendar(runs=days(runs), drops=days(drops), releases=days({*complete, *drops}), unsteady=days(unsteady))


def seen(calendar, since, until=None):
    return Sighting(calendar, day(since), day(until) if until else NEVER)


def steps(sightings, known, *, on, found=None):
    known = {day(number): value for number, value in known.items()}
    return {(moment - day(0)).days: value for moment, value in timeline(sightings, known, day(on), found)}


def test_a_complete_run_that_misses_a_key_removes_it():
    assert steps([seen(calendar([1, 2]), 1, 2)], {1: 7}, on=2) == {1: 7, 2: None}


def test_an_incomplete_run_leaves_the_removal_to_the_next_complete_one():
    assert steps([seen(calendar([1, 2], incomplete=[2]), 1, 2)], {1: 7}, on=2) == {1: 7}
    assert steps([seen(calendar([1, 2, 3], incomplete=[2]), 1, 2)], {1: 7}, on=3) == {1: 7, 3: None}


def test_it_takes_two_unsteady_runs_to_remove_a_key():
    assert steps([seen(calendar([1, 2], unsteady=[2]), 1, 2)], {1: 7}, on=2) == {1: 7}
    assert steps([seen(calendar([1, 2, 3], unsteady=[2, 3]), 1, 2)], {1: 7}, on=3) == {1: 7, 3: None}


def test_a_key_stays_while_any_input_holds_it():
    lost = seen(calendar([1, 2, 3]), 1, 2)
    assert steps([lost, seen(calendar([1, 2, 3]), 1)], {1: 7}, on=3, found=7) == {1: 7}
    assert steps([lost, seen(calendar([1, 2, 3]), 1, 3)], {1: 7}, on=3) == {1: 7, 3: None}


def test_an_input_that_leaves_the_model_lets_go_until_it_is_back():
    sighting = seen(calendar([1, 3], drops=[2]), 1)
    assert steps([sighting], {1: 7, 2: None}, on=3, found=7) == {1: 7, 2: None, 3: 7}


def test_a_late_run_with_another_value_is_undone_by_the_run_after_it():
    assert steps([seen(calendar([1, 2, 3]), 1)], {1: 7}, on=2, found=8) == {1: 7, 2: 8, 3: 7}


def test_a_late_run_that_found_the_key_first_dates_its_addition():
    assert steps([seen(calendar([1, 2]), 1)], {2: 7}, on=1, found=7) == {1: 7}


def test_a_late_run_that_missed_the_key_makes_a_gap():
    runs = calendar([1, 2, 3])
    assert steps([seen(runs, 1, 2), seen(runs, 3)], {1: 7}, on=2) == {1: 7, 2: None, 3: 7}


def test_a_sighting_is_of_the_runs_before_its_end():
    sighting = seen(calendar([1, 3, 5]), 1, 5)
    assert sighting.last == day(3)
    assert [number for number in range(7) if sighting.includes(day(number))] == [1, 3]
