"""Lists that draw only the rows and columns in view."""

from paging import model
from sites import html

WINDOW = """const box = q('.box'); let first = 0;
    const draw = () => { const top = Math.floor(box.scrollTop / 30), left = Math.floor(box.scrollLeft / 100), rows = [];
      for (let n = top; n < Math.min(top + 9, DRAWN); n++) rows.push(`<li style="position:absolute;top:${n * 30}px;height:30px">${row(first + n, left)}`);
      q('ul').innerHTML = rows.join('') };
    box.onscroll = draw; draw();"""
PLAIN_ROW = "const row = n => n;"
EACH_ROW = "timeout: 2s\nretries: 0\nsteps: [{goto: '${input}'}, {each: %s}, %s]"
NUMBER = "{extract: {n: {type: int}}}"


def virtual(row=PLAIN_ROW, *, after="", script="", size=40, drawn=None, width=280):
    rows = f'<ul style="position:relative;height:{size * 30}px;width:{width}px;margin:0;padding:0"></ul>'
    box = f'<div class=box style="height:210px;width:300px;overflow:auto">{rows}</div>'
    return {"/": html(box + after, row + WINDOW.replace("DRAWN", str(drawn or size)) + script)}


def test_each_scrolls_through_all_rows(serve, crawl):
    result = crawl(EACH_ROW % ("li", NUMBER), serve(virtual()))
    assert result.column("n") == list(range(40))
    assert [(extent["end"], extent["items"]) for extent in result.report.extents] == [("scrolled", 40)]


def test_rows_that_are_drawn_now_here_and_now_there(serve, crawl):
    drifting = virtual()["/"]
    drifting.body = drifting.body.replace("top:${n * 30}px", "top:${(n - (top > 12)) * 30}px")
    assert crawl(EACH_ROW % ("li", NUMBER), serve({"/": drifting})).column("n") == list(range(40))


def test_and_does_so_on_each_page_of_a_pager(serve, crawl):
    turn = "q('button').onclick = () => { first = 40; box.scrollTop = 0; draw(); q('button').disabled = true }"
    site = serve(virtual(after="<button>Next</button>", script=turn))
    assert crawl(model("next: button"), site).column("n") == list(range(80))


def test_a_field_of_all_matches_does_too(serve, crawl):
    whole = "steps: [{goto: '${input}'}, {extract: {all: {css: li, all: true, type: int}}}]"
    assert crawl(whole, serve(virtual())).column("all") == [list(range(40))]


def test_columns_that_are_not_drawn(serve, crawl):
    row = """const row = (n, left) => [0, 1, 2, 3].map(c => left + c).filter(c => c < 8)
        .map(c => `<i class=c${c} style="position:absolute;left:${c * 100}px;width:100px">${n * 10 + c}</i>`).join('');"""
    fields = "{extract: {first: {css: .c0, type: int}, last: {css: .c7, type: int}}}"
    result = crawl(EACH_ROW % ("li", fields), serve(virtual(row, size=20, width=800)))
    assert result.records == [{"first": n * 10, "last": n * 10 + 7} for n in range(20)]


def test_a_row_is_drawn_again_to_be_clicked(serve, crawl):
    row = """const row = n => `<button onclick="q('h1').textContent = ${n * 2}">row ${n}</button>`;"""
    steps = "{click: button}, {extract: {n: {css: h1, type: int, in: page}}}"
    site = serve(virtual(row, after="<h1></h1>", size=12))
    assert crawl(EACH_ROW % ("li", steps), site).column("n") == [n * 2 for n in range(12)]


def test_room_that_is_never_filled_is_red_unless_partial(serve, crawl):
    site = serve(virtual(size=40, drawn=15))
    assert "keeps room for more than its 15 rows" in crawl(EACH_ROW % ("li", NUMBER), site).cause
    accepted = crawl(EACH_ROW % ("{css: li, partial: true}", NUMBER), site)
    assert accepted.column("n") == list(range(15))
    assert [extent["end"] for extent in accepted.report.extents] == ["cut", "one page"]
