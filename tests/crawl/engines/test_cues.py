"""Which pages a shared script could tell apart."""

import pytest

from pagemodel.crawl.engines._cues import CueReader
from pagemodel.crawl.engines._vocabulary import Vocabulary
from pagemodel.page.parser import parse_html

# A script, two pages that it treats alike, and one that it may not.
SCRIPTS = {
    "a value": ("q('[data-stock=\"0\"]')", "<p data-stock=4>", "<p data-stock=17>", "<p data-stock=0>"),
    "a threshold": (
        "el.dataset.unitsLeft < 3",
        "<p data-units-left=9>",
        "<p data-units-left=4>",
        "<p data-units-left=2>",
    ),
    "a word": ("el.dataset.state === 'gone'", "<p data-state=new>", "<p data-state=used>", "<p data-state=gone>"),
    "a class": ("q('.on-sale')", "<p class=oak>", "<p class=steel>", "<p class='oak on-sale'>"),
    "a tag": ("q('shop-badge')", "<p>", "<p><i>", "<p><shop-badge>"),
    "an absence": ("if (!q('#buy'))", "<p id=buy>", "<p id=buy><i>", "<p>"),
    "a text": ("q('.left').innerText == 'none'", "<p class=left>a few", "<p class=left>lots", "<p class=left>none"),
    "a count": ("all('.offer').length > 2", *("<p class=offer>" * n for n in (3, 5, 1))),
    "a date": ("new Date(el.dataset.ends)", *(f"<p data-ends={year}-01-02>" for year in (2098, 2099, 2001))),
    "two amounts": ("d.price < d.was", *(f"<p data-price={now} data-was=50>" for now in (60, 70, 40))),
    "inline data": ("if (!item.stock)", *(f'<script>item = {{"stock": {n}}}</script>' for n in (5, 8, 0))),
}


def test_the_words_of_a_library_are_no_cues():
    library = """// Checks the `.type` of a "section.intro"
    function type(a) { return a.href || a.title || typeof a === "function" }"""
    markup = "<section class='intro function type' id=title><a href=/type title=function>function</a>"
    assert CueReader(Vocabulary([library], [])).cues(parse_html("http://shop.example/", markup)) == set()


@pytest.mark.parametrize(("script", "usual", "alike", "odd"), SCRIPTS.values(), ids=SCRIPTS)
def test_pages_differ_by_what_the_script_names(script, usual, alike, odd):
    def cues(markup):
        return CueReader(Vocabulary([script], [])).cues(parse_html("http://shop.example/", markup))

    assert cues(usual) == cues(alike)
    assert cues(usual) != cues(odd)
