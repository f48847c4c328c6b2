"""The HTTP engine against Chromium."""

import random

import pytest

from pagemodel.page.state import State
from sites import Reply, html

TAGS = "p div span b a li ul h2 table tr td dl dt dd pre label button select option svg x-y font center".split()  # noqa: SIM905
RAW = ["script type=data", "style", "template", "noscript", "textarea"]
LEAVES = [
    *("word", "Žluť", " ", "\n\t", "\r\n", "&nbsp;", "&amp;", "&lt;b", "&copy", "&#x1F600;", "\u2003", "\u200b", "\0"),
    *("<br>", "<hr>", "<wbr>", "<img>", "<input value=v>", "<!-- c -->", "</p>", "</b>", "<span hidden>h</span>"),
]


def markup(chance, depth):
    pieces = []
    for _ in range(chance.randint(1, 4)):
        roll = chance.random()
        if not depth or roll < 0.5:
            pieces.append(chance.choice(LEAVES))
        elif roll < 0.6:
            tag = chance.choice(RAW)
            pieces.append(f"<{tag}><div>in<b>side</{tag.split()[0]}>")
        else:
            tag = chance.choice(TAGS)
            closed = tag in ("table", "svg", "select") or chance.random() < 0.9
            pieces.append(f"<{tag}>{markup(chance, depth - 1)}" + (f"</{tag}>" if closed else ""))
    return "".join(pieces)


@pytest.mark.parametrize("seed", [1, 2])
def test_text_is_the_same(read, seed):
    chance = random.Random(seed)
    # A cell ends whatever a sample leaves open.
    samples = [markup(chance, 4) for _ in range(500)]
    page = "".join(f"<table><tr><td class=sample>{sample}</td></tr></table>" for sample in samples)
    steps = "- extract: {texts: {css: .sample, all: true}}"
    [by_http], [by_browser] = (read(page, steps, engine=engine).column("texts") for engine in ("http", "browser"))
    assert len(by_browser) > 400
    assert by_http == by_browser


FORM = """<input id=a type=checkbox checked><input id=b type=radio><input id=c disabled><a id=d disabled href=/>d</a>
<fieldset id=e disabled><button id=f></button></fieldset><textarea id=g></textarea>
<select id=h><option id=i><option id=j disabled></select>
<select id=k><optgroup id=l disabled><option id=m></optgroup><option id=n selected></select>
<select id=o multiple><option id=p></select>"""


def test_states_of_controls_are_chromiums(read):
    states = ["checked", "disabled", "enabled", "not(:disabled)", "any-link"]
    steps = "- extract:\n" + "".join(f"    '{s}': {{css: '[id]:{s}', attr: id, all: true}}\n" for s in states)
    own = f"Object.fromEntries({states}.map(s => [s, [...document.querySelectorAll('[id]:' + s)].map(e => e.id)]))"
    script = f'- script: {{js: "return {own}", as: own}}\n- extract: {{own: {{value: "${{own}}"}}}}'
    [in_browser] = read(FORM, steps + script, engine="browser").records
    assert in_browser.pop("own") == in_browser == read(FORM, steps).records[0]


COOKIES = [
    *("plain=1", " spaced = a b ", 'quoted="a,b"', "equal=a=b", "empty=", "nameless", "twice=1", "twice=2"),
    *("root=1; Path=/", "deep=1; path=/a/b", "prefix=1; Path=/a/ec", "slash=1; Path=/a/", "bad=1; Path=x"),
    *("own=1; Domain=127.0.0.1", "foreign=1; Domain=shop.example", "tail=1; Domain=0.0.1"),
    *("secure=1; Secure; HttpOnly", "none=1; SameSite=None", "strict=1; SameSite=Strict", "odd=1; SameSite=odd"),
    *("__Secure-a=1", "__Host-a=1; Secure", "__Host-b=1; Secure; Path=/", f"long={'x' * 4100}"),
    *("gone=1", "gone=; Max-Age=0", "minus=1; max-age=-1", "soon=1; Max-Age=x"),
    *("old=1; Expires=Thu, 01-Jan-1970 00:00:00 GMT", "older=1; expires=Mon, 01 Jan 1900 00:00:00 GMT"),
    *("short=1; Expires=Wed, 09-Nov-99 23:12:40 GMT", "later=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT"),
    *("both=1; Max-Age=999; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "junk=1; Expires=never"),
]


def test_cookies_are_sent_as_chromium_sends_them(read):
    paths = ["/a/echo", "/a/b/echo", "/echo"]
    more = {path: lambda visit: html(f"<p>{visit.headers['Cookie']}</p>") for path in paths}
    more["/a/set"] = Reply("<p>set</p>", headers={"Set-Cookie": "\r\nSet-Cookie: ".join(COOKIES)})
    steps = f"- goto: /a/set\n- values: {{of: {paths}, as: path}}\n- goto: ${{path}}\n- extract: {{sent: p}}"
    by_http, by_browser = (
        [sorted(sent.split("; ")) for sent in read("<p>", steps, engine=engine, more=more).column("sent")]
        for engine in ("http", "browser")
    )
    assert by_http == by_browser
    assert by_http[2] == ["__Host-b=1", "root=1"]


def test_cookies_between_hosts():
    headers = ["host=1", "site=1; Domain=.Shop.co.uk", "suffix=1; Domain=co.uk", "secure=1; Secure"]
    state = State().after_response("https://www.shop.co.uk/", headers)
    assert state.cookie_header("https://www.shop.co.uk/") == "host=1; secure=1; site=1"
    assert state.cookie_header("http://www.shop.co.uk/") == "host=1; site=1"
    assert state.cookie_header("https://cdn.shop.co.uk/") == "site=1"
    assert state.cookie_header("https://myshop.co.uk/") == ""
    assert State().after_response("http://shop.co.uk/", ["secure=1; Secure"]) == State()
