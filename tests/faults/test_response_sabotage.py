"""With any one answer of a list that `response` reads replaced by a bad one, the run is exact or red."""

import json
import os
import random

import pytest

from shops import MISHAPS, TIMEOUT, Sabotage, Shop

SEEDS = range(*map(int, os.environ.get("PAGEMODEL_TEST_SEEDS", "0:45").split(":")))
PAGERS = {"more": {"more": ".onward"}, "script": {"next": ".onward"}, "scroll": {"scroll": "page"}}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_disturbed_run_is_exact_or_red(serve, crawl, seed, record_property):
    shop = Shop(seed, forms=list(PAGERS))
    steps = [
        {"goto": "${input}"},
        {"paginate": PAGERS[shop.form]},
        {"response": "/batch"},
        {"each": {"json": "$.items[*]"}},
        {"extract": {"name": {"json": "$.name"}}},
    ]
    model = f"timeout: {TIMEOUT}s\nretries: {shop.retries}\nsteps: {json.dumps(steps)}"
    chance = random.Random(f"mishap {seed}")
    mishap = list(MISHAPS)[seed % len(MISHAPS)]
    # No client could tell a lasting 404 from the end of a list that states no count.
    lasting = chance.random() < 0.5 and (mishap != "404" or shop.count is not None)
    sabotage = Sabotage(mishap, f"/batch?page={chance.randint(1, shop.pages)}", turn=1, lasting=lasting)

    found = crawl(model, serve(sabotage.over(shop.routes)), engine=shop.engine)

    record_property("outcome", "red" if found.faults else "exact")
    records = [{"name": record["name"]} for record in shop.records]
    assert found.records == records[: len(found.records)], (sabotage, shop)
    assert found.faults or found.records == records, (sabotage, shop)
    if mishap == "late":
        assert not found.faults, (sabotage, shop)
