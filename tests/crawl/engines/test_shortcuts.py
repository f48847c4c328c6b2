"""Every shortcut, engine and concurrency gives the records of plain replay, on generated sites and models."""

import json
import os
import random

import pytest

from sites import as_json, html

SEEDS = range(*map(int, os.environ.get("PAGEMODEL_TEST_SEEDS", "0:4").split(":")))
KEEPERS = {
    "memory": ("window.kept", "window.kept = v"),
    "local": ("localStorage.kept", "localStorage.kept = v"),
    "session": ("sessionStorage.kept", "sessionStorage.kept = v"),
    "cookie": ("(document.cookie.match(/kept=([^;]*)/) || [])[1]", "document.cookie = `kept=${v}; path=/`"),
}
APP = """
const kept = () => READ || '', keep = v => { WRITE }, pages = PAGES;
let page = +new URLSearchParams(location.search).get('p');
const row = (text, n) => `<li><b>${text}</b> <a href="/item/${page}-${n}">more</a> <button onclick="show(${page}, ${n})">open</button>`;
const list = async grow => { const rows = (await (await fetch('/rows/' + page)).json()).map(row).join('');
  q('ul').innerHTML = (grow ? q('ul').innerHTML : '') + rows; q('h1').textContent = ''; q('ul').hidden = false;
  q('.next').hidden = page == pages - 1; q('.next').href = '?p=' + (page + 1); q('output').textContent = kept() };
const show = (p, n) => { HISTORY; REMEMBER; q('h1').textContent = `${p}-${n}`; q('ul').hidden = true; q('output').textContent = kept() };
onpopstate = () => { BACK };
q('nav').onclick = e => { keep(kept() + e.target.textContent); setTimeout(() => q('output').textContent = kept(), 30) };
q('.next').onclick = e => { NEXT };
list();
"""
SKELETON = "<nav><i>x</i> <i>y</i></nav><output></output><h1></h1><ul></ul><a class=next>Next</a>"


def generate(seed):
    chance = random.Random(seed)
    pages = [
        [chance.choice(["same", f"row {p}.{n}"]) for n in range(chance.randint(1, 2))] + [f"end {p}"]
        for p in range(chance.randint(2, 3))
    ]
    read, write = KEEPERS[chance.choice(list(KEEPERS))]
    static, pager = chance.random() < 0.3, chance.choice(["link", "script", "more"])
    parts = {
        "READ": read,
        "WRITE": write,
        "PAGES": str(len(pages)),
        "HISTORY": chance.choice(["", "history.pushState(1, '')"]),
        "REMEMBER": chance.choice(["", "keep(kept() + 'o')"]),
        "BACK": chance.choice(["q('ul').hidden = false; q('h1').textContent = ''", "page = 0; list()"]),
        "NEXT": "" if pager == "link" else f"e.preventDefault(); page++; list({json.dumps(pager == 'more')})",
    }
    script = APP
    for name, text in parts.items():
        script = script.replace(name, text)

    def front(visit):
        if not static:
            return html(SKELETON, script)
        p = int(visit.query.get("p", 0))
        rows = "".join(f'<li><b>{text}</b> <a href="/item/{p}-{n}">more</a>' for n, text in enumerate(pages[p]))
        following = f'<a class=next href="?p={p + 1}">Next</a>' * (p + 1 < len(pages))
        return html(f"<output></output><ul>{rows}</ul>{following}", headers={"Set-Cookie": f"page={p}"})

    def item(visit):
        sent = sorted((visit.headers["Cookie"] or "").split("; "))
        spoil = "" if static else f"q('output').textContent = {read} || ''; const v = 'spoilt'; {write}"
        return html(f"<h1>{visit.path} {sent}</h1><output></output>", spoil, headers={"Set-Cookie": "seen=1; Path=/"})

    steps = [{"goto": "${input}"}]
    if not static and chance.random() < 0.5:
        steps += chance.choice([[{"each": "nav i"}, {"click": "."}], [{"fork": [[{"click": "nav i"}], []]}]])
    steps += [{"paginate": {"more" if pager == "more" and not static else "next": ".next"}}, {"each": "li"}]
    steps += [{"extract": {"row": "b"}}, *chance.choice([[], [{"yield": None}]])]
    detail = [chance.choice([{"follow": "a"}] + [{"click": "button"}] * 2 * (not static))]
    detail += [{"extract": {name: {"css": css, "in": "page"} for name, css in (("title", "h1"), ("kept", "output"))}}]
    steps += chance.choice([detail, detail, [{"collect": {"as": "detail", "steps": detail}}]])
    routes = {"/": front, "/rows/*": lambda visit: as_json(pages[visit.number]), "/item/*": item}
    return routes, json.dumps([*steps, {"yield": None}]), sum(map(len, pages))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_records_of_plain_replay(serve, crawl, seed):
    routes, steps, rows = generate(seed)
    site = serve(routes)

    def records(concurrency, **options):
        result = crawl(
            f"site: {{concurrency: {concurrency}, rate: 1000/s}}\nretries: 0\nsteps: {steps}", site, **options
        )
        assert not result.faults, [failure.describe(steps) for failure in result.failures]
        return result.records

    plain = records(1, shortcuts=False)
    assert len(plain) >= rows
    assert records(1 + seed % 3) == plain
    assert records(1 + (seed + 1) % 3, engine="auto") == plain
