"""The shortcut for plain fields changes no record."""

import random

import pytest

MODEL = """
steps:
  - goto: ${input}
  - extract:
      name: {value: x}
      plain: {css: p, optional: true}
      listed: {css: "i, .x", optional: true}
      filled: {css: ".${name}", optional: true}
      whole: html
  - each: {css: div, optional: true}
  - extract: {inner: {css: .x, optional: true}, outer: {css: .x, in: page, optional: true}}
"""
PARTS = (
    *("<p>", "<div>", "</div>", "<b class=x>", "</b>", "<i></i>", "<br>", "<script>1</script>", " one ", "two"),
    "<span class=x><template shadowrootmode=open>shown</template>unshown</span>",
)


@pytest.mark.parametrize("seed", range(2))
def test_plain_fields_read_as_without_the_shortcut(serve, crawl, seed):
    chance = random.Random(seed)
    pages = {f"/{n}": "<!doctype html><div>" + "".join(chance.choices(PARTS, k=10)) for n in range(15)}
    site = serve(pages)
    urls = [site.url.rstrip("/") + path for path in pages]
    records = crawl(MODEL, *urls, engine="http").records
    assert len(records) >= len(pages)
    assert records == crawl(MODEL, *urls, engine="http", shortcuts=False).records
