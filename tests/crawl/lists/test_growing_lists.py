"""A step along a growing list takes only what has changed, and gives what a fresh snapshot would."""

import itertools
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import pytest

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.lists import batches
from pagemodel.page.archive._snapshots import flattened
from pagemodel.page.browser._loader import Loader
from pagemodel.page.browser._traffic import Traffic
from pagemodel.page.browser.browser import Browser
from pagemodel.page.kept import KeptView
from sites import Reply, html

RESTLESS = """
<style>.off, section > :nth-last-child(3) { display: none } .tiny { display: block; width: 1px; overflow: hidden }</style>
<div id=box style="height: 90px; overflow: auto"><ul></ul></div><button onclick="grow()">More</button>
<div id=yard></div><iframe></iframe><script src=/restless.js></script>
<script>box.onscroll = () => box.scrollTop + 120 > box.scrollHeight && grow()</script>
<style>li { min-height: 40px }</style>
"""


def rows_of(stored):
    """Without the handles and the names of frames, which the browser makes up."""
    for row in stored["nodes"]:
        yield repr(row[:4])
        if row[5:] and row[5]:
            yield from rows_of(row[5])
    yield stored | {"nodes": None, "frame": stored["frame"] is None}


def content_of(document):
    return [*rows_of(flattened(document)), len(document.handles), len(document.hidden), document.conduct.data]


@pytest.mark.parametrize(
    ("paging", "seed"),
    [
        ("more: button", 1),
        *(pytest.param("more: button", seed, marks=pytest.mark.long) for seed in range(2, 8)),
        *(pytest.param("scroll: '#box'", seed, marks=pytest.mark.long) for seed in range(8, 11)),
    ],
)
def test_a_snapshot_that_is_kept_by_changes_equals_a_fresh_one(serve, crawl, monkeypatch, paging, seed):
    script = Reply(Path(__file__).with_name("restless_page.js").read_text(), type="text/javascript")
    site = serve({"/": RESTLESS, "/restless.js": script})
    model = f"""
        steps:
          - goto: ${{input}}?seed={seed}
          - find: {{css: body, as: whole}}
          - paginate: {{{paging}, max_pages: 14}}
          - each: li
          - extract: {{text: ., framed: {{css: "iframe >>> b", all: true}}, typed: {{css: input, in: whole, all: true}}}}
    """
    seen = []
    accept = Tab.accept

    def note(tab, view, **options):
        seen.append((view, content_of(view.document)))
        accept(tab, view, **options)

    monkeypatch.setattr(Tab, "accept", note)
    with monkeypatch.context() as plain:
        plain.setattr(Loader, "growing", lambda _: nullcontext())
        records = crawl(model, site).column("text")
    fresh = [content for _, content in seen]
    seen.clear()

    # A snapshot is thrown away when a request starts meanwhile.
    is_quiet = itertools.cycle([True, True, True, False])
    monkeypatch.setattr(Traffic, "is_quiet_since", lambda *_: next(is_quiet))
    monkeypatch.setattr(batches, "_LONG_LIST", 6)
    monkeypatch.setattr(batches, "_COMPARED", 4)
    assert crawl(model, site).column("text") == records
    assert sum(isinstance(view, KeptView) for view, _ in seen) >= 13
    for (view, content), expected in zip(seen, fresh, strict=True):
        assert content == expected
        assert content_of(view.document) == expected, "an earlier snapshot stays as it was"


PANES = """
document.body.style = 'margin: 0; overflow: hidden';
function pane(tag, width, most) {
    const box = document.body.appendChild(document.createElement(tag));
    box.style = `position: fixed; top: 0; height: 100vh; width: ${width}vw; overflow: auto`;
    const grow = () => box.innerHTML += `<p style="height: 200vh; margin: 0"><b>${box.children.length}</b></p>`;
    box.onscroll = () => box.children.length < most && box.scrollHeight - box.scrollTop < innerHeight * 1.5 && grow();
    grow();
    return box;
}
pane('main', 80, 2).onclick = (event) => event.target.matches('b') && pane('aside', 100, 3);
"""


@pytest.mark.long
def test_the_page_is_scrolled_in_a_larger_pane_that_has_opened_since_the_last_scroll(serve, crawl):
    model = """
        steps:
          - goto: ${input}
          - paginate: {scroll: page}
          - each: main b
          - click: .
          - paginate: {scroll: page}
          - each: aside b
          - extract: {n: {type: int}}
    """
    assert crawl(model, serve({"/": html("", PANES)})).column("n") == [0, 1, 2] * 2


GROWS = """
let made = 0;
const row = (n) => `<li style="height: 4px; overflow: hidden"><a href="/item/${n}">Item <b>${n}</b></a></li>\\n`;
function grow() {
    if (made == SIZE) return q('button').remove();
    q('ul').insertAdjacentHTML('beforeend', Array.from({length: 100}, () => row(made++)).join(''));
}
grow(); grow();
"""
RECYCLES = """
const draw = () => {
    const first = Math.floor(scrollY / 4);
    const rows = Array.from({length: Math.min(innerHeight / 4 + 1, SIZE - first)}, (_, n) => first + n);
    q('ul').innerHTML = rows.map(n => `<li style="position: absolute; top: ${n * 4}px"><b>${n}</b></li>`).join('');
};
q('ul').style = `height: ${SIZE * 4}px; margin: 0`;
(onscroll = draw)();
"""
AT_BOTTOM = "onscroll = () => made < SIZE && scrollY + innerHeight > q('ul').offsetHeight - 100 && grow(); grow();"
LISTS = {
    "more": ("more: button", GROWS),
    "scroll": ("scroll: page", GROWS + AT_BOTTOM),
    "recycling": ("scroll: page", RECYCLES),
}


@pytest.fixture
def costs(monkeypatch):
    """Counts the characters on the wire and in branches, and the calls of the product's own functions."""
    counts = Counter()
    evaluate = Browser.evaluate
    to_json = Branch.to_json

    async def measured_evaluate(browser, expression, *given):
        answer = await evaluate(browser, expression, *given)
        counts["wire"] += len(expression) + len(str(answer))
        return answer

    def measured_to_json(branch, *given):
        text = to_json(branch, *given)
        counts["branches"] += len(text)
        return text

    def note_call(frame, event, _):
        # A generator counts as called whenever it goes on.
        if event == "call" and "/pagemodel/" in frame.f_code.co_filename and not frame.f_code.co_flags & 0x20:
            counts["calls"] += 1

    monkeypatch.setattr(Browser, "evaluate", measured_evaluate)
    monkeypatch.setattr(Branch, "to_json", measured_to_json)
    sys.setprofile(note_call)
    yield counts
    sys.setprofile(None)


@pytest.mark.parametrize(
    "kind", ["more", pytest.param("scroll", marks=pytest.mark.long), pytest.param("recycling", marks=pytest.mark.long)]
)
def test_each_further_item_costs_the_same(serve, crawl, costs, kind):
    paging, script = LISTS[kind]
    spent = []
    for size in (300, 600, 1200):
        site = serve({"/": html("<ul></ul><button onclick='grow()'></button>", script.replace("SIZE", str(size)))})
        costs.clear()
        model = f"steps: [goto: '${{input}}', paginate: {{{paging}}}, each: li, extract: {{n: {{css: b, type: int}}}}]"
        assert crawl(model, site).column("n") == list(range(size))
        spent.append(costs.copy())
    for name in ("wire", "branches", "calls"):
        small, medium, large = (counts[name] for counts in spent)
        assert large - medium < 2.4 * (medium - small), (name, small, medium, large)
