import asyncio

import pytest

from pagemodel.crawl.commands._wait import _recorded_truth
from pagemodel.page.errors import NotArchived

PAGE = "<h1>Shop</h1><script>window.returned = true; window.runs = 0</script>"


def test_a_script_may_be_an_expression_or_a_body_whatever_its_words(read):
    steps = """
    - wait: {script: window.returned}
    - wait: {script: "[1].some(n => { return n == 1 });"}
    - wait: {script: "window.returned // set by the page"}
    - wait: {script: "const title = element.querySelector('h1'); return title.textContent == 'Shop'"}
    - wait: {script: "return await Promise.resolve(true)"}
    - wait: {script: "++window.runs"}
    - script: {js: return window.runs, as: runs}
    - yield: [runs]
    """
    assert read(PAGE, steps, engine="browser").column("runs") == [1]


@pytest.mark.parametrize(
    ("script", "cause"),
    [("window.(", "SyntaxError"), ("JSON.parse('{')", "JSON"), ("return !window.returned", "is not true")],
)
def test_a_script_that_is_broken_or_false_fails(read, script, cause):
    assert cause in read(PAGE, f'- wait: {{script: "{script}", timeout: 1s}}', engine="browser").cause


@pytest.mark.parametrize(
    ("script", "body"),
    [("window.done;", "return (window.done)"), ("const a = 1; return a", "const a = 1; return a")],
)
def test_an_archive_answers_by_the_text_that_the_first_release_ran(script, body):
    class Archive:
        async def evaluate(self, js, *_):
            if js != f"return Boolean(await (async () => {{\n{body}\n}})())":
                raise NotArchived("the recorded run did not do that here")
            return True

    assert asyncio.run(_recorded_truth(script, Archive(), {}, None, 1))
