import pytest

from pagemodel.content.blocks._offline import offline_browser
from pagemodel.content.blocks.clusters import split
from pagemodel.content.blocks.layout import Layout
from pagemodel.content.blocks.outline import Outline
from pagemodel.crawl.loop import run_briskly

TEXT = "The bridge opens again after a repair that took a year."
SPLITS = {
    "a kicker": (
        f"<div><p>Roads</p><h2>Bridge</h2><p>{TEXT}</p></div>",
        [("Bridge", f"Roads\n{TEXT}")],
    ),
    "a subtitle": (
        f"<div><h1>Bridge</h1><h2>Open at last</h2><p>{TEXT}</p></div>",
        [("Bridge", f"Open at last\n{TEXT}")],
    ),
    "sections under a headline": (
        f"<div><h1>News</h1><h2>One</h2><p>{TEXT}</p><h2>Two</h2><p>{TEXT}</p></div>",
        [("News", ""), ("One", TEXT), ("Two", TEXT)],
    ),
    "a list of terms": (
        "<dl><dt>Weight<dd><b>Two kilos</b><dt>Colour of the case<dd>Red</dl>",
        [(None, "Weight\nTwo kilos\nColour of the case\nRed")],
    ),
    "short cards": (
        "".join(f"<div><h3>{name}</h3><p>Oak</p><h4>Sold out</h4></div>" for name in ("Desk", "Stool")),
        [("Desk", "Oak\nSold out"), ("Stool", "Oak\nSold out")],
    ),
}
DECLARING = """<meta property="og:type" content="article"><meta property="article:published_time" content="2026">
<script type="application/ld+json">{"@graph": [{"@type": ["NewsArticle"]}, {"@type" : "Person"}]}</script><p>Text"""


@pytest.fixture(scope="module")
def layouts(webdriver):
    pages = {name: markup for name, (markup, _) in SPLITS.items()} | {"declaring": DECLARING}

    async def render():
        async with offline_browser(webdriver) as rendered:
            return {name: Layout.of(await rendered(markup)) for name, markup in pages.items()}

    return run_briskly(render())


@pytest.mark.parametrize("name", SPLITS)
def test_what_belongs_together_is_one_block(layouts, name):
    assert [(block.title, block.text) for block in split(Outline(layouts[name]))] == SPLITS[name][1]


def test_a_page_tells_its_declared_types(layouts):
    assert layouts["declaring"].types == "NewsArticle Person og:article published"
    assert layouts["a kicker"].types == ""
