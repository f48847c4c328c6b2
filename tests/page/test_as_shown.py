"""Markup that says something other than what a person sees."""

import pytest

from sites import Reply, html

ENGINES = pytest.mark.parametrize("engine", ["http", "browser"])
NUMBERS = {
    "$19<sup>99</sup>": 19.99,
    "$120<sup>00</sup>": 120,
    "1,299<sup>50</sup> USD": 1299.5,
    "19<sup>€99</sup>": 19.99,
    "$19<sup>.99</sup>": 19.99,
    "<span>$5</span><span class=cents>49</span>": 5.49,
    "$3.45<sup>9</sup>": 3.459,
    "1,204<sup><a href=#n>12</a></sup>": 1204,
    "85 m<sup>2</sup>": 85,
    "<b>1</b><b>2</b><b>3</b>": 123,
    "12<mark>34</mark>": 1234,
}
FORM = """<p><label for=n>Name:</label><input id=n value=Axe></p>
<p><label>Country: <select id=c><option value=fr>France<option value=es selected>Spain</select></label></p>
<table><tr><th>Notes<td><textarea>Two  words</textarea></table>
<p>Colour: <input type=radio name=k value=r> Red <input type=radio name=k value=b checked> Blue</p>
<input type=checkbox id=gift checked>"""
FEED = """<?xml version="1.0"?><rss xmlns:media="urn:media" xmlns:dc="urn:dc"><channel><item>
<media:title>Picture</media:title><title><![CDATA[Story]]></title><link>http://news.example/1</link>
<dc:creator>Ann</dc:creator></item></channel></rss>"""


def test_digits_are_read_as_their_markup_sets_them(read):
    page = "".join(f"<p>{markup}</p>" for markup in NUMBERS)
    found = read(page, "- each: p\n- extract: {n: {css: ., type: number}, text: .}")
    assert found.column("n") == list(NUMBERS.values())
    assert found.noted("reread") == {"n"}


@pytest.mark.parametrize("markup", ["10<sup>6</sup>", "<del>$30</del><ins>20</ins>", "<i>1234</i><b>5678</b>"])
def test_digits_that_may_be_two_numbers_fail(read, markup):
    found = read(f"<p>{markup}</p>", "- extract: {n: {css: p, type: number}}")
    assert not found.records
    assert "number" in found.cause


@ENGINES
def test_a_cell_leaves_out_what_is_not_displayed(read, engine):
    page = """<table><tr><th>Runner<span hidden> sort</span><th>Wins<th>Club
        <tr><td><span style="display:none">Stone, Ada</span>Ada Stone
        <td><span hidden>003</span>3<td><b>Oak</b></table>"""
    found = read(page, "- table: table", engine=engine)
    assert found.records == [{"Runner": "Ada Stone", "Wins": "3", "Club": "Oak"}]
    assert found.noted("reread") == {"Runner", "Runner sort", "Wins"}


def test_auto_asks_the_browser_what_a_style_sheet_hides_in_a_cell(read):
    page = "<style>.key {display: none}</style><table><tr><th>Wins<tr><td><i class=key>003</i>3</table>"
    assert read(page, "- table: table", engine="auto").records == [{"Wins": "3"}]


@ENGINES
def test_shadow_roots_and_slots_are_read_as_shown(read, engine):
    page = """<x-card><template shadowrootmode=open><h2><slot name=name>Untitled</slot></h2>
        <slot name=note>No note</slot></template><span slot=name>Axe</span><i slot=nowhere>Unseen</i></x-card>"""
    found = read(page, "- extract: {card: x-card, name: x-card >>> h2}", engine=engine)
    assert found.records == [{"card": "Axe No note", "name": "Axe"}]
    assert found.noted("reread") == {"card", "name"}


@ENGINES
def test_form_controls_give_what_they_show_or_hold(read, engine):
    steps = """
    - extract:
        name: {label: Name}
        country: {label: Country}
        notes: {label: Notes}
        colour: {label: Colour}
        code: {css: "#c", get: value}
        picked: {css: "[name=k]", get: value}
        gift: {css: "#gift", get: value, type: bool}
    """
    shown = {"name": "Axe", "country": "Spain", "notes": "Two words", "colour": "Blue"}
    assert read(FORM, steps, engine=engine).records == [shown | {"code": "es", "picked": "b", "gift": True}]


def test_a_control_holds_what_a_script_put_there(read):
    page = html(FORM, "q('#n').value = 'Saw'; q('textarea').value = 'New'; q('#c').value = 'fr'")
    steps = "- extract: {name: {css: '#n', get: value}, notes: {css: textarea, get: value}, country: {label: Country}}"
    assert read(page, steps, engine="browser").records == [{"name": "Saw", "notes": "New", "country": "France"}]


@pytest.mark.parametrize(
    ("engine", "served_as"), [("http", "application/rss+xml"), ("http", "text/plain"), ("browser", "text/html")]
)
def test_a_feed_is_xml_and_its_prefixes_count(read, engine, served_as):
    steps = """
    - each: item
    - extract: {title: title, link: link, picture: media|title, by: creator, same: {xpath: "media:title"}}
    """
    found = read(Reply(FEED, type=served_as), steps, engine=engine)
    story = {"title": "Story", "link": "http://news.example/1", "picture": "Picture", "by": "Ann", "same": "Picture"}
    assert found.records == [story]
    assert "title" in found.noted("reread")


@ENGINES
def test_a_link_sends_its_query_in_the_pages_charset(read, engine):
    page = Reply('<a href="/find?q=žluť">Go</a>'.encode("cp1250"), type="text/html; charset=windows-1250")
    more = {"/find": lambda visit: f"<h1>{visit.target}</h1>"}
    found = read(page, "- follow: a\n- extract: {asked: h1}", engine=engine, more=more)
    assert found.column("asked") == ["/find?q=%9Elu%9D"]
    assert found.noted("reread") == {""}


def test_the_browser_is_in_the_models_timezone(read):
    page = html("<p></p><b>7</b>", "q('p').textContent = new Date('2026-07-14T22:30:00Z').toLocaleString('sv')")
    steps = "- extract: {at: {css: p, type: datetime}, n: b}"
    found = read(page, steps, engine="browser", top="timezone: Asia/Tokyo")
    assert found.column("at") == ["2026-07-15T07:30:00+09:00"]
    assert found.noted("reread") == {"at"}


def test_plain_values_are_not_noted_as_reread(read):
    page = "<h1>Red <b>axe</b></h1><p><b>$</b>19.99</p><dl><dt>Maker<dd>Acme</dl>"
    found = read(page, "- extract: {name: h1, price: {css: p, type: number}, by: {label: Maker}}", engine="browser")
    assert found.records == [{"name": "Red axe", "price": 19.99, "by": "Acme"}]
    assert not found.noted("reread") | found.noted("uncovered")


def test_a_declared_shadow_root_may_hold_another(texts):
    price = "<x-price><template shadowrootmode=open><b>5</b></template></x-price>"
    card = f"<x-card><template shadowrootmode=open>{price}</template></x-card>"
    assert texts(card, "css", "x-card >>> x-price >>> b") == ["5"]
