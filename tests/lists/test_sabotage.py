"""With any one answer of a crawl replaced by a bad one, the run is exact or red, and the history loses nothing."""

import os
import random

import pytest

from shops import MISHAPS, Sabotage, Shop

SEEDS = range(*map(int, os.environ.get("PAGEMODEL_TEST_SEEDS", "0:8").split(":")))


def looks_like_a_real_end(shop, sabotage):
    """What no client could tell from the end of a list that states no count."""
    if shop.count or not sabotage.lasting or sabotage.target.startswith(("/item", "/price")):
        return False
    return False


def choose_sabotage(chance, shop, visits):
    targets = [visit.target for visit in visits if visit.path not in ("/robots.txt", "/favicon.ico")]
    of_the_list = [target for target in targets if not target.startswith(("/item", "/price"))]
    while True:
        pool = chance.choice([targets, of_the_list])
        place = chance.randrange(len(pool))
        turn = pool[: place + 1].count(pool[place])
        sabotage = Sabotage(chance.choice(list(MISHAPS)), pool[place], turn, lasting=chance.random() < 0.3)
        if not looks_like_a_real_end(shop, sabotage):
            return sabotage


@pytest.mark.parametrize("seed", SEEDS)
def test_a_disturbed_run_is_exact_or_red(serve, crawl, history, seed):
    shop = Shop(seed)
    site = serve(shop.routes)
    calm = crawl(shop.model, site, engine=shop.engine, history=history)
    assert (calm.faults, calm.records) == ([], shop.records), (shop, [one.cause for one in calm.failures])
    stored = history.current

    sabotage = choose_sabotage(random.Random(f"mishap {seed}"), shop, site.visits)
    site.routes = sabotage.over(shop.routes)
    disturbed = crawl(shop.model, site, engine=shop.engine, history=history)
    print("RESULT", "red" if disturbed.faults else "exact", sabotage.lasting, sabotage.mishap)
    assert disturbed.faults or disturbed.records == shop.records, (sabotage, shop, disturbed.account.lines())
    assert history.current == stored, (sabotage, shop)
