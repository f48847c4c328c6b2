"""With any one answer of a crawl replaced by a bad one, the run is exact or red, and the history loses nothing."""

import os
import random

import pytest

from apis import Api, ApiSabotage
from shops import MISHAPS, Sabotage, Shop

SEEDS = range(*map(int, os.environ.get("PAGEMODEL_TEST_SEEDS", "0:8").split(":")))


def is_of_an_item(target):
    return target.startswith(("/item", "/price"))


def cannot_be_told(shop, sabotage):
    """What no client could tell from the end of a list that states no count, or from an item that has no price."""
    if not sabotage.lasting:
        return False
    if is_of_an_item(sabotage.target):
        return shop.has_optional_price and sabotage.mishap in ("apology", "other JSON", "cut short")
    if sabotage.mishap == "404":
        return not shop.count and (shop.needs_browser or shop.form.endswith("url"))
    return sabotage.mishap == "blank" and shop.form == "more fragments" and not shop.count


def choose_sabotage(chance, shop, visits):
    targets = [visit.target for visit in visits if visit.path not in ("/robots.txt", "/favicon.ico")]
    of_the_list = [target for target in targets if not is_of_an_item(target)]
    while True:
        pool = chance.choice([targets, of_the_list])
        place = chance.randrange(len(pool))
        turn = pool[: place + 1].count(pool[place])
        sabotage = Sabotage(chance.choice(list(MISHAPS)), pool[place], turn, lasting=chance.random() < 0.3)
        if not cannot_be_told(shop, sabotage):
            return sabotage


@pytest.mark.parametrize("seed", SEEDS)
def test_a_disturbed_run_is_exact_or_red(serve, crawl, history, seed, record_property):
    shop = Shop(seed)
    site = serve(shop.routes)
    calm = crawl(shop.model, site, engine=shop.engine, history=history)
    assert (calm.faults, calm.records) == ([], shop.records), (shop, [one.cause for one in calm.failures])
    stored = history.current

    sabotage = choose_sabotage(random.Random(f"mishap {seed}"), shop, site.visits)
    site.routes = sabotage.over(shop.routes)
    disturbed = crawl(shop.model, site, engine=shop.engine, history=history)
    if disturbed.faults:
        record_property("outcome", "red")
    elif disturbed.records == shop.records:
        record_property("outcome", "exact")
    else:
        # An error in JSON that one item always gives may be how the site says that it has no price.
        assert sabotage.mishap == "error in JSON", (sabotage, shop)
        record_property("outcome", "warned")
        assert sabotage.lasting and is_of_an_item(sabotage.target), (sabotage, shop, disturbed.report.lines())
        assert disturbed.report.warnings, (sabotage, shop)
        return
    assert history.current == stored, (sabotage, shop)


def cannot_be_told_of(api, sabotage):
    """What no client could tell from the end of a list that says nothing of its length."""
    if api.count or api.has_flag:
        return False
    if sabotage.mishap == "404":
        return sabotage.lasting and api.form in ("numbered", "offsets")
    return sabotage.mishap in ("no way on", "back to the start")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_disturbed_api_is_read_exactly_or_red(serve, crawl, history, seed, record_property):
    api = Api(seed)
    site = serve(api.routes)
    calm = crawl(api.model, site, engine=api.engine, history=history, driver=None)
    assert (calm.faults, calm.records) == ([], api.records), (api, [one.cause for one in calm.failures])
    stored = history.current

    chance = random.Random(f"mishap {seed}")
    targets = [ApiSabotage.target_of(visit) for visit in site.visits if visit.path == "/"]
    sabotage = None
    while sabotage is None or cannot_be_told_of(api, sabotage):
        mishap = chance.choice(list(ApiSabotage.mishaps))
        sabotage = ApiSabotage(mishap, chance.choice(targets), turn=1, lasting=chance.random() < 0.5)
    site.routes = sabotage.over(api.routes)
    disturbed = crawl(api.model, site, engine=api.engine, history=history, driver=None)
    record_property("outcome", "red" if disturbed.faults else "exact")
    assert disturbed.faults or disturbed.records == api.records, (sabotage, api)
    assert history.current == stored, (sabotage, api)
