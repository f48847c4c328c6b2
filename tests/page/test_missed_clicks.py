"""A page may shift between the aim and the press. The click is then made again, not taken for done."""

import itertools

import pytest

from pagemodel.page.browser._traffic import Traffic
from sites import html

SHIFTY = html(
    "<div></div><button onclick=\"q('p').append('open')\">Show</button><p>It is </p>",
    "q('button').addEventListener('pointerover', () => { q('div').style.height = '60px' }, {once: true})",
)
PLACES = {"in the page": (SHIFTY, ""), "in a frame": ("<iframe src=/inner></iframe>", "iframe >>> ")}
MODEL = """
steps:
- goto: ${{input}}
- click: {within}button
- extract: {{state: {within}p}}
"""


@pytest.mark.parametrize(("page", "within"), PLACES.values(), ids=PLACES)
def test_a_click_that_misses_is_made_again(serve, crawl, page, within):
    site = serve({"/": page, "/inner": SHIFTY})
    assert crawl(MODEL.format(within=within), site).column("state") == ["It is open"]


def test_a_miss_outlasts_a_snapshot_that_is_thrown_away(serve, crawl, monkeypatch):
    is_quiet = itertools.cycle([False, True])
    monkeypatch.setattr(Traffic, "is_quiet_since", lambda *_: next(is_quiet))
    assert crawl(MODEL.format(within=""), serve({"/": SHIFTY})).column("state") == ["It is open"]
