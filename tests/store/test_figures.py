"""The count and the fill that a publish leaves behind."""

import pytest

from databases import items
from pagemodel.runs.acceptance import accept_run
from pagemodel.store.history import figures


def test_the_count_follows_records_that_a_new_key_merges(history):
    history.run(items(1, 2, price=5))
    history.run(items(3, price=5), top="key: id\nkeep: all")
    history.run(items(4, price=5), top="key: id\nkeep: all")
    assert history.noted_count == 4
    history.run(items(5, price=6), top="key: price\nkeep: all")
    assert history.noted_count == len(history.current) == 3


def test_the_count_stays_while_a_run_is_held(history):
    history.run({"a": items(*range(30))})
    assert history.run({"b": items(1, 99)}).status == "held"
    assert history.noted_count == 30
    accept_run(history.engine, history.plan)
    assert history.noted_count == len(history.current) == 2


def test_the_fill_of_a_large_run_is_sampled_from_all_over(history, monkeypatch):
    monkeypatch.setattr(figures, "_MOST_READ", 3000)
    monkeypatch.setattr(figures, "_SAMPLE_SIZE", 500)
    history.run([*items(*range(3000)), *items(*range(3000, 6000), price=None)])
    [(fill,)] = history.sql("select fill from pagemodel.runs where model = :model")
    assert fill == {"id": 1, "price": pytest.approx(0.5, abs=0.15)}
