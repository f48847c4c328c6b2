"""A list that no `paginate` walks gives a warning if it grows when it is scrolled, and its records stay as they are."""

import pytest

from paging import rows
from sites import as_json, html

TALL = "<style>li, td { height: 500px } footer { height: 3000px }</style>"
HELPERS = """
const whenSeen = (css, act) => new IntersectionObserver(([e]) => e.isIntersecting && act()).observe(q(css));
const add = async (css, tag = '<li>') => {
    const numbers = await (await fetch('/more')).json();
    q(css).insertAdjacentHTML('beforeend', numbers.map(n => tag + n).join(''));
};"""
ABOVE_A_FOOTER = (f"{rows(0)}<hr><footer></footer>", "whenSeen('hr', () => add('ul'))")
AT_THE_BOTTOM = "onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 9 && add('ul')"
READ = "{each: li}, {extract: {n: {type: int}}}"


def model(steps=READ):
    return "steps: [{goto: '${input}'}, " + steps + "]"


def routes(body, script):
    return {"/": html(TALL + body, HELPERS + script), "/more": as_json([3, 4, 5])}


@pytest.mark.parametrize(
    ("body", "script", "engine"),
    [
        (*ABOVE_A_FOOTER, "auto"),
        (f"{rows(0)}<footer></footer>", AT_THE_BOTTOM, "browser"),
        (f"<div style='height:300px;overflow:auto'>{rows(0)}<hr></div>", ABOVE_A_FOOTER[1], "browser"),
    ],
    ids=["by a marker", "at the bottom", "in a box"],
)
def test_a_list_that_grows_gives_a_warning(serve, crawl, body, script, engine):
    result = crawl(model(), serve(routes(body, script)), engine=engine)
    assert result.column("n") == [0, 1, 2]
    [warning] = result.report.warnings
    assert "add `paginate: {scroll: page}`" in warning


def test_a_table_that_grows_gives_a_warning(serve, crawl):
    table = "<table><thead><tr><th>n<tbody><tr><td>0<tr><td>1<tr><td>2</table><hr>"
    site = serve(routes(table, "whenSeen('hr', () => add('tbody', '<tr><td>'))"))
    result = crawl(model("{table: table}"), site)
    assert result.column("n") == ["0", "1", "2"]
    assert "when the list is scrolled" in result.report.warnings[0]


def test_other_things_that_load_are_no_sign(serve, crawl):
    body = f"{rows(0)}<hr><aside><ol></ol></aside><footer></footer>"
    script = "whenSeen('hr', () => { add('ol'); add('footer', '<p>'); add('li', '<img alt=>') })"
    site = serve(routes(body, script))
    result = crawl(model(), site)
    assert site.asked("/more")
    assert (result.column("n"), result.report.warnings) == ([0, 1, 2], [])


@pytest.mark.parametrize(
    ("words", "steps"),
    [("<p>3 results</p>", READ), ("", READ.replace("li", "{css: li, partial: true}"))],
    ids=["counted", "partial"],
)
def test_a_list_that_is_accounted_for_is_not_scrolled(serve, crawl, words, steps):
    body, script = ABOVE_A_FOOTER
    site = serve(routes(words + body, script))
    assert crawl(model(steps), site).report.warnings == []
    assert not site.asked("/more")


def test_lists_of_one_length_are_tried_once(serve, crawl):
    site = serve(routes(f"{rows(0)}<hr>", "whenSeen('hr', () => fetch('/more'))"))
    result = crawl(model(), *(f"{site.url}?{n}" for n in range(4)))
    assert (len(result.records), len(site.asked("/more"))) == (12, 1)


def test_later_steps_get_the_page_as_it_was_before_the_try(serve, crawl):
    body, script = ABOVE_A_FOOTER
    steps = "{each: li}, {script: {js: 'return document.querySelectorAll(`li`).length', as: n}}, {yield: [n]}"
    result = crawl(model(steps), serve(routes(body, script)))
    assert result.column("n") == [3, 3, 3]
    assert len(result.report.warnings) == 1


def test_a_page_that_scrolling_leaves_as_it_was_is_not_loaded_again(serve, crawl):
    site = serve({"/list": html(TALL + rows(0))})
    steps = READ + ", {when: {value: '${n}', matches: '1'}}, {script: {js: 'return scrollY', as: y}}, {yield: [y]}"
    text = model(steps) + "\nsite: {concurrency: 1, rate: 100/s}"
    assert crawl(text, f"{site.url}list").column("y") == [0]
    assert len(site.asked("/list")) == 1


@pytest.mark.parametrize(
    "batch",
    [as_json({"error": "busy"}, status=500), pytest.param(as_json([3], delay=60), marks=pytest.mark.long)],
    ids=["fails", "hangs"],
)
def test_a_bad_batch_is_no_fault_of_the_run(serve, crawl, batch):
    site = serve(routes(*ABOVE_A_FOOTER) | {"/more": batch})
    result = crawl(model(), site)
    assert site.asked("/more")
    assert (result.column("n"), result.failures, result.report.warnings) == ([0, 1, 2], [], [])
