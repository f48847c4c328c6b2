import re

import pytest

from databases import Consumer, day
from pagemodel.errors import UsageError
from pagemodel.runs.acceptance import accept_run
from pagemodel.runs.publication import judge_and_publish
from pagemodel.store.delivery.exports import select_export
from pagemodel.store.delivery.feeds import atom_feed
from pagemodel.store.delivery.topics import Interest

FIELDS = "{id: .id, sku: .sku, price: .price}"
KEYS = ["key: id", "key: sku", "key: [sku, id]", ""]


def goods(*ids, price=1, only=("id", "sku", "price")):
    whole = ({"id": id_, "sku": id_.upper(), "price": price} for id_ in ids)
    return [{name: record[name] for name in only} for record in whole]


def run(history, found, top, fields=FIELDS, **options):
    return history.run(found, top=top, fields=fields, **options)


def feed_ids(history):
    with history.engine.connect() as connection:
        return re.findall(rb"<id>(.*?)</id>", atom_feed(connection, history.name, Interest()))


@pytest.mark.parametrize("keep", ["current", "all"])
@pytest.mark.parametrize(("old", "new"), [(old, new) for old in KEYS for new in KEYS if old != new])
def test_records_move_to_the_new_key_and_nothing_is_news(history, old, new, keep):
    consumer = Consumer(history)
    run(history, goods(*"ab"), f"{old}\nkeep: {keep}")
    first = history.plan
    run(history, goods(*"abc"), f"{old}\nkeep: {keep}")
    consumer.catch_up()
    entries = feed_ids(history)

    verdict = run(history, goods(*"abc"), f"{new}\nkeep: {keep}")
    assert (verdict.status, verdict.added, verdict.changed, verdict.removed) == ("success", 0, 0, 0)
    assert "`key` has changed" in verdict.message
    assert {history.current[key]["id"]: seen for key, seen in history.first_seen.items()} == {"a": 1, "b": 1, "c": 2}
    assert consumer.catch_up() == history.current
    assert len(history.current) == 3
    assert feed_ids(history) == entries
    with history.engine.connect() as connection:
        changes = select_export(connection, history.name, first.run, changes=True).rows
        assert [change["change"] for change in changes] == ["added", "added"]

    assert run(history, goods(*"ab"), f"{old}\nkeep: {keep}").removed == (keep == "current")
    assert consumer.catch_up() == history.current


@pytest.mark.parametrize("keep", ["current", "all"])
def test_the_versions_of_a_record_become_its_history_when_it_gets_a_key(history, keep):
    for price in (1, 2, 1):
        run(history, goods("a", price=price), f"keep: {keep}")
    assert run(history, goods("a", price=3), f"key: id\nkeep: {keep}").changed == 1
    assert history.timeline("a") == [(1, "added"), (2, "changed"), (3, "changed"), (4, "changed")]
    assert (history.first_seen, history.current["a"]["price"]) == ({"a": 1}, 3)


def test_a_removed_record_comes_back_to_its_history_and_a_backfill_finds_its_place(history):
    run(history, goods(*"ab"), "key: id", on=1)
    run(history, goods("a"), "key: id", on=3)
    run(history, goods("a", price=2), "key: sku", on=2)
    run(history, goods(*"ab"), "key: sku", on=4)
    assert history.timeline("A") == [(1, "added"), (2, "changed"), (3, "changed")]
    assert history.timeline("B") == [(1, "added"), (2, "removed"), (4, "added")]
    assert history.first_seen == {"A": 1, "B": 1}


def test_keys_may_trade_places(history):
    found = [{"id": "1", "sku": "2", "price": 1}, {"id": "2", "sku": "1", "price": 2}]
    consumer = Consumer(history)
    run(history, found, "key: id")
    consumer.catch_up()
    assert run(history, found, "key: sku").changed == 0
    assert consumer.catch_up() == history.current == {"2": found[0], "1": found[1]}


@pytest.mark.parametrize("old", ["key: id", ""])
def test_a_key_of_a_new_field_is_learnt_from_the_run(history, old):
    run(history, goods(*"abc", only=("id", "price")), old)
    verdict = run(history, goods(*"ab"), "key: sku")
    assert (verdict.status, verdict.added, verdict.changed, verdict.removed) == ("success", 0, 2, 1)
    assert history.first_seen == {"A": 1, "B": 1}


def test_a_record_that_is_gone_does_not_lend_its_history_to_one_with_that_key(history):
    run(history, goods("a", "A", only=("id", "price")), "key: id")
    verdict = run(history, goods("a"), "key: sku")
    assert (verdict.changed, verdict.removed) == (1, 1)
    assert history.timeline("A") == [(1, "added"), (2, "changed")]


@pytest.mark.parametrize(
    ("found", "options"), [(goods(*"ab", only=("sku", "price")), {}), (goods(*"ab"), {"limit": 1})]
)
def test_records_that_cannot_be_given_the_new_key_hold_the_run_which_names_the_way(history, found, options):
    run(history, goods(*"ab", only=("id", "price")), "key: id")
    held = run(history, found, "key: sku", **options)
    assert (held.status, history.keys) == ("held", "ab")
    assert "make one whole run with the old `key` and the fields of both keys" in held.message
    run(history, goods(*"ab"), "key: id")
    assert run(history, found, "key: sku", **options).status == "success"
    assert history.first_seen == {"A": 1, "B": 1}


def test_a_key_field_that_is_only_renamed_is_the_same_key(history):
    run(history, goods(*"ab", only=("id",)), "key: id", "{id: .id}")
    verdict = run(history, [{"code": "a"}], "key: code\nkeep: all", "{code: .id}")
    assert (verdict.status, history.first_seen) == ("success", {"a": 1, "b": 1})


def test_a_key_that_many_records_share_is_held_and_merges_none_of_them(history):
    found = goods(*map(str, range(100, 130)))
    run(history, found, "key: id")
    assert run(history, found, "key: price").status == "held"
    assert len(history.current) == 30
    assert accept_run(history.engine, history.plan).removed == 29
    assert history.timeline("129") == [(1, "added"), (2, "removed")]


def test_a_run_from_before_the_change_is_refused(history):
    run(history, goods("a"), "key: id")
    slow = history.start(goods(*"ab"), fields=FIELDS)
    run(history, goods("a"), "key: sku")
    verdict = judge_and_publish(history.engine, slow)
    assert (verdict.status, verdict.published, history.keys) == ("failed", False, "A")
    with pytest.raises(UsageError, match=r"has changed it to \[sku\]; run the model again"):
        accept_run(history.engine, slow)
    assert history.sql("select last_seen from pagemodel.records where model = :model") == [(day(3),)]
