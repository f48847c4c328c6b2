"""Consecutive saved runs of the shipped patterns, on sites that keep publishing and sometimes fail."""

import os

import pytest

from newsrooms import App, Blog, Portal

SEED = int(os.environ.get("PAGEMODEL_TEST_SEED", "1"))
SOAKS = {
    "sections": ("sections", Blog, "http", 200),
    "paged-next": ("paged", Blog, "http", 200),
    "paged-offset": ("paged", Portal, "http", 200),
    "paged-button": ("paged", App, "auto", 20),
}


@pytest.mark.parametrize("name", SOAKS)
def test_every_article_is_delivered_exactly_once(robot, name):
    pattern, form, engine, runs = SOAKS[name]
    with form(seed=SEED) as newsroom:
        robot.ship(pattern, newsroom, f"engine: {engine}\nretries: {os.environ.get('PAGEMODEL_TEST_RETRIES', 1)}")
        soaked = robot.soak(newsroom, pattern, runs, SEED)
    print(f"\n{name}: {runs} runs, {vars(soaked)}")
    assert soaked.red and soaked.bursts
