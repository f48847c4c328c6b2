"""A frame that a script makes and fills itself sends no request, so nothing else tells that it has come."""

from sites import html

DRAW = """const draw = left => requestAnimationFrame(() => {
    const frame = document.body.appendChild(document.createElement('iframe'));
    frame.contentDocument.body.innerHTML = `<p>${left}</p>`;
    if (left > 1) draw(left - 1) })"""
MODEL = """
steps:
- goto: ${input}
- click: button
- extract: {title: h1, notes: {css: iframe >>> p, all: true}}
"""


def test_a_frame_that_is_made_while_the_page_settles_is_read(serve, crawl, driver):
    site = serve({"/": html("<h1>Notes</h1><button onclick='draw(6)'>Show</button>", DRAW)})
    assert crawl(MODEL, site, driver=driver).column("notes") == [["6", "5", "4", "3", "2", "1"]]
