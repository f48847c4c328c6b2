import random

import pytest

from pagemodel.crawl.branches.branch import Mark
from pagemodel.crawl.branches.marks import Marks


@pytest.mark.parametrize("seed", range(20))
def test_marks_that_follow_a_list_equal_those_of_a_fresh_one(seed):
    chance = random.Random(seed)

    def item():
        return Mark(*(chance.choice(["", *"abcdefghijkl"[: 2 + seed]]) for _ in range(4)))

    items = []
    kept = Marks()
    for _ in range(60):
        place = chance.choice([len(items), chance.randint(0, len(items))])
        items[place : place + chance.randint(0, 4)] = [item() for _ in range(chance.randint(0, 3))]
        kept.become(list(items))
        fresh = Marks().become(list(items))
        assert list(kept) == list(fresh)
        assert kept.keys == fresh.keys
        assert kept.by_content == fresh.by_content
