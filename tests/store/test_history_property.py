"""Random runs, published in random order, against a history that is simply replayed from the start each time."""

import random
from collections import Counter
from dataclasses import dataclass

import pytest

from databases import UNSTEADY, Consumer, History, day
from pagemodel.runs.publication import judge_and_publish

LENIENT = "checks: {min_records: 0, max_drop: 100%}\n"


@dataclass
class Run:
    day: int
    found: dict
    own: bool
    limit: int | None
    keeps_all: bool


def sightings_of(run, keyed):
    """Each key's value and inputs, and whether `limit` was reached."""
    values, inputs, equals = {}, {}, Counter()
    for name, things in run.found.items():
        for record in (thing for thing in things if isinstance(thing, dict)):
            content = (record["id"], record["price"])
            equals[content] += 1
            key = record["id"] if keyed else (content, equals[content])
            values.setdefault(key, record)
            inputs.setdefault(key, set()).add(name)
            if len(values) == run.limit:
                return values, inputs, True
    return values, inputs, False


def replay(runs, keyed):
    table, holders, first, last, changes, in_model = {}, {}, {}, {}, [], set()
    missed, left_out = Counter(), Counter()  # by unsteady runs: each input's keys, and the inputs themselves
    for run in sorted(runs, key=lambda run: run.day):
        values, inputs, limited = sightings_of(run, keyed)
        faults = [thing for things in run.found.values() for thing in things if isinstance(thing, str)]
        removes = not (limited or faults or run.keeps_all)
        unsteady = {name for name, things in run.found.items() if UNSTEADY in things}
        in_model |= set(run.found) if run.own else set()
        released = set(run.found) - unsteady if removes else set()
        for name in run.found:
            left_out[name] = 0
        for name in in_model - set(run.found) if removes and run.own else ():
            left_out[name] += 1
            released |= {name} if not unsteady or left_out[name] > 1 else set()
        for key in {*table, *values}:
            for name in unsteady if removes else ():
                missed[key, name] += 1
            for name in inputs.get(key, ()):
                missed[key, name] = 0
            still_holding = {name for name in holders.get(key, set()) - released if missed[key, name] < 2}
            holders[key] = still_holding | inputs.get(key, set())
            before, after = table.pop(key, None), values.get(key)
            if after:
                first.setdefault(key, day(run.day))
                last[key] = day(run.day)
            after = after or (before if holders[key] else None)
            table |= {key: after} if after else {}
            if after != before:
                changes.append(
                    (day(run.day), "added" if not before else "changed" if after else "removed", before, after)
                )
    return [(data, first[key], last[key]) for key, data in table.items()], changes


def random_records(chance):
    return [
        {"id": id_, "price": chance.choice([1, 1, 1, 2])} for id_ in chance.choices("abcde", k=chance.randint(0, 5))
    ]


def random_run(chance, number):
    found = {name: random_records(chance) for name in chance.sample("XYZ", chance.randint(1, 3))}
    if chance.random() < 0.4:
        things = chance.choice(list(found.values()))
        things.insert(chance.randint(0, len(things)), chance.choice(["fail", "fail", "pending", "cut"]))
    for things in found.values():
        things += [UNSTEADY] * (chance.random() < 0.4)
    limit = chance.randint(1, 4) if chance.random() < 0.15 else None
    return Run(number, found, chance.random() < 0.6, limit, chance.random() < 0.1)


def same(rows):
    return sorted(
        repr(
            [
                sorted(cell.items()) if isinstance(cell, dict) else getattr(cell, "timestamp", lambda c=cell: c)()
                for cell in row
            ]
        )
        for row in rows
    )


@pytest.mark.parametrize("seed", range(24))
def test_history_is_as_if_the_runs_had_come_in_order(database, seed):
    chance, history, keyed = random.Random(seed), History(database), seed % 4 != 0
    consumer, published, broken = Consumer(history), [], []
    days = sorted(range(10), key=lambda number: number + chance.uniform(0, chance.choice([0, 3, 20])))

    def check():
        records, changes = replay(published, keyed)
        assert same(
            history.sql("select data, first_seen, last_seen from pagemodel.records where model = :model")
        ) == same(records)
        assert same(
            history.sql("select as_of, change, before, after from pagemodel.changes where model = :model")
        ) == same(changes)
        assert consumer.catch_up() == history.current
        assert history.noted_count == len(records)

    for number in days:
        run = random_run(chance, number)
        top = LENIENT + ("key: id\n" if keyed else "") + ("keep: all" if run.keeps_all else "")
        assert history.run(run.found, on=number, top=top, own=run.own, limit=run.limit).published
        published.append(run)
        check()
        if any("fail" in things for things in run.found.values()):
            broken.append((run, history.plan))
        if broken and chance.random() < 0.4:
            run, plan = broken.pop(chance.randrange(len(broken)))
            more = {name: random_records(chance) for name in run.found}
            history.mend(plan, more)
            for name, things in run.found.items():
                run.found[name] = [new for thing in things for new in (more[name] if thing == "fail" else [thing])]
            assert judge_and_publish(database, plan).published
            check()
