import json
import random

import pytest

from pagemodel.model.locators import Selector
from pagemodel.page.errors import PageError
from pagemodel.page.locators import former_matches, locate, locate_first
from pagemodel.page.parser import parse_html

LIST = """<ul><li id=a class=x>A <b>1</b> <ul><li><b>2</b></li></ul></li><li id=b>B <b>3</b></li><li>C</li></ul>
<a href=/n> Next <i>page</i></a><a href=/m>Next</a><og:tag>T</og:tag>"""


@pytest.mark.parametrize(
    ("kind", "selector", "within", "found"),
    [
        ("css", "b", "#a", ["1", "2"]),
        ("css", "li", "#a", ["2"]),
        ("css", ":scope > b", "#a", ["1"]),
        ("css", "> b, > ul b", "#a", ["1", "2"]),
        ("css", "+ li b", "#a", ["3"]),
        ("css", "+ li + li", "#a", ["C"]),
        ("css", ":scope.x ~ li", "#a", ["B 3", "C"]),
        ("css", ":scope", "#b", ["B 3"]),
        ("css", ":scope.x", "#b", []),
        ("css", "#b b, b, li > b", None, ["1", "2", "3"]),
        ("xpath", "//b", "#b", ["3"]),
        ("xpath", "(//b)[2]", "#a", ["2"]),
        ("xpath", "//b/ancestor::li/following-sibling::li", "#b", ["C"]),
        ("xpath", "/html//a[2]/@href", "#b", ["/m"]),
        ("xpath", "count(//b)", "#a", [2]),
        ("xpath", "concat(@id, //b)", "#b", ["b3"]),
        ("xpath", "text()", "#a", ["A"]),
        ("xpath", "//og:tag", None, ["T"]),
        ("link_text", "Next", None, ["Next"]),
        ("partial_link_text", "Next p", None, ["Next page"]),
    ],
)
def test_locator(texts, kind, selector, within, found):
    assert texts(LIST, kind, selector, within=within) == found


@pytest.mark.parametrize(
    ("markup", "found"),
    [
        ("<table><tr><th>Area<td>5 m<tr><th>Floor<td>2</table>", ["5 m"]),
        ("<table><tr><td>Floor<td>2<td><b>Area:</b><td>5 m</table>", ["5 m"]),
        ("<table><tr><td>Area<td>:<td>5 m</table>", ["5 m"]),
        ("<table><tr><th>Area<td><tr><th>Floor<td>2</table>", [""]),
        ("<table><tr><th>Area<th>5 m<tr><th>Floor<th>2</table>", ["5 m"]),
        ("<table><tr><th>Area<th>Floor<tr><td>5 m<td>2</table>", ["5 m"]),
        ("<table><thead><tr><td><th>Area<th>Floor<tbody><tr><th>Flat<td>5 m<td>2</table>", ["5 m"]),
        ("<table><tr><th>Sort by<td>Area<th>Floor<td>2</table>", []),
        ("<dl><dt>Floor<dd>2<dt>AREA<dd>5 m<dd>6 m<dt>Age<dd>9</dl>", ["5 m", "6 m"]),
        ("<dl><div><dt><i></i> Area:</dt><dd>5 m</dd></div></dl>", ["5 m"]),
        ("<li>Area: 5 m</li><li>Garden area: 9 m</li><li>Area code: 7</li>", ["5 m"]),
        ("<p>Floor: 2<br>Area : 5 <b>m</b><br>Age: 9</p>", ["5 m"]),
        ("<p><b>Area:</b> 5 m <b>Floor:</b> 2</p>", ["5 m"]),
        ("<p><b>Area</b>: 5 m <b>Floor</b>: 2</p>", ["5 m"]),
        ("<p>Area<!-- -->: <!-- -->5<i> m</i></p>", ["5 m"]),
        ("<p><b>Area:</b><br>5 m<br><b>Floor:</b><br>2</p>", ["5 m"]),
        ("<p>Area：5 m</p>", ["5 m"]),
        ("<pre>Floor: 2\nArea: 5 m\nand a cellar</pre>", ["5 m"]),
        ("<p>Floor: 2\n Area: 5\n m\n Age: 9</p>", ["5 m"]),
        ("<div><span>Area</span><span>5 m</span></div>", ["5 m"]),
        ("<div><div>Area</div><div>5 m</div></div>", ["5 m"]),
        ("<p><b>Area:</b></p><p>Floor: 2</p>", []),
        ("<p><b>Area:</b><br><b>Floor:</b> 2</p>", []),
        ("<ul><li><a href=a>Area</a><li><a href=b>Contact</a></ul><select><option>Area<option>Age</select>", []),
        ("<title>Area: news</title><h2>Area</h2><p>Quiet.</p><dl><dt>Area<dd>5 m</dl>", ["5 m"]),
    ],
)
def test_label(texts, markup, found):
    assert texts(markup, "label", "Area") == texts(markup, "label", "area:") == found


def linked(*blocks):
    return "".join(f'<script type="application/ld+json">{block}</script>' for block in blocks) + "<p>Text</p>"


def test_json_reads_the_list_of_linked_data(texts):
    page = linked('{"n": 1}', '[{"n": 2}]', '{"@graph": [{"n": 3}]}', '//<![CDATA[\n{"n": 4}\n//]]>')
    assert texts(page, "json", "$[*].n") == texts(page, "json", "$..n", within="p") == [1, 2, 3, 4]
    assert texts(page, "json", "$[*]['@graph'][*].n") == [3]
    assert texts(page, "json", "$.n", within="script") == [1]


def test_a_broken_block_of_linked_data_is_reported(read):
    found = read(linked("{broken", '{"n": 1}'), "- extract: {n: {json: '$[*].n', all: true}}")
    assert found.column("n") == [[1]] and "not valid JSON" in found.report.warnings[0]


@pytest.mark.parametrize("kind", ["application/json", "application/vnd.api+json", "text/plain", "text/html", ""])
def test_json_under_any_type(texts, kind):
    assert texts('{"a": [1, "x  y", null]}', "json", "$.a[*]", type=kind) == [1, "x  y", None]


def test_json_holds_only_what_can_be_stored(texts):
    body = r'["a\u0000b", "\ud83d", "\ud83d\ude00", NaN, 1e999, 12345678901234567890]'
    found = texts(body, "json", "$[*]", type="application/json")
    assert found == ["ab", "\ufffd", "😀", None, None, 12345678901234567890]


def test_a_script_that_is_not_json_fails(texts):
    with pytest.raises(PageError, match="not JSON"):
        texts("<script>var a = 1</script>", "json", "$.a", within="script")


AWKWARD = ['O\'Neil "Jr"', "a], b[", "01", "1", "a\\b >>> :scope", "é 😀", ".*"]


def test_a_variable_stays_data_in_every_locator(read):
    from html import escape

    rows = "".join(f'<p title="{escape(word)}">{n}</p><a>{escape(word)}={n}</a>' for n, word in enumerate(AWKWARD))
    data = {"rows": [{"w": w, "n": n} for n, w in enumerate(AWKWARD)], "by": {w: n for n, w in enumerate(AWKWARD)}}
    found = read(
        f"{rows}<script>{json.dumps(data)}</script>",
        f"""
        - values: {{of: {json.dumps(AWKWARD, ensure_ascii=False)}, as: w}}
        - extract:
            quoted: {{css: 'p[title="${{w}}"]', type: int}}
            bare: {{css: 'p[title=${{w}}]', type: int}}
            xpath: {{xpath: "//p[@title='${{w}}']", type: int}}
            regex: {{css: a, all: true, regex: '^${{w}}=(.)$', type: int}}
        - find: script
        - extract:
            filter: {{json: "$.rows[?@.w=='${{w}}'].n"}}
            member: {{json: "$.by.${{w}}"}}
        """,
    )
    for name in ("quoted", "bare", "xpath", "filter", "member"):
        assert found.column(name) == list(range(len(AWKWARD)))
    assert found.column("regex") == [[n] for n in range(len(AWKWARD))]


def test_a_number_can_be_a_position(read):
    steps = """
    - values: {of: [2], as: n}
    - extract: {css: "li:nth-child(${n})", xpath: {xpath: "//li[${n}]"}}
    """
    assert read("<ul><li>a<li>b</ul>", steps).records == [{"css": "b", "xpath": "b"}]


def test_frames_and_shadow_roots(read, serve):
    other = serve({"/": '<p>far</p><a href="doc">d</a><iframe src="/deep"></iframe>', "/deep": "<p>deep</p>"})
    far = other.url.replace("127.0.0.1", "localhost")
    page = f"""<p>top</p><iframe id=near src="/in/near"></iframe><iframe id=far src="{far}"></iframe>
    <iframe id=own srcdoc="<p>own</p>"></iframe>
    <x-card><template shadowrootmode=open><p>1.250</p><x-in><template shadowrootmode=open><p>inner</p>
    </template></x-in></template></x-card>"""
    steps = """
    - extract:
        top: {css: p, all: true}
        frames: {css: iframe >>> p, all: true}
        deep: "#far >>> iframe >>> p"
        link: {css: "#near >>> a", attr: href}
        both: {css: "#own >>> p, x-card >>> x-in >>> p", all: true}
        tags: {css: x-card >>> *, get: tag, all: true}
        number: {css: x-card >>> p, type: number}
    - find: "#far"
    - each: ">>> p"
    - extract: {beside: {xpath: "following-sibling::a"}}
    """
    more = {"/in/near": '<p>near</p><a href="doc">d</a>'}
    found = read(
        page, steps, engine="browser", more=more, top="site: {rate: 1000/s, allowed_hosts: [localhost, 127.0.0.1]}"
    )
    assert found.column("frames") == [["near", "far", "own"]]
    assert found.records[0] | {"frames": None} == {
        "top": ["top"],
        "frames": None,
        "deep": "deep",
        "link": "SITE/in/doc",
        "both": ["own", "inner"],
        "tags": ["p", "x-in"],
        "number": 1.25,
        "beside": "d",
    }


def test_without_a_browser_a_frame_is_not_taken_for_empty(read):
    found = read('<iframe src="/a"></iframe>', "- extract: {a: {css: iframe >>> p, optional: true}}")
    assert "needs a browser" in found.cause


@pytest.mark.parametrize("seed", range(5))
def test_the_first_match_is_the_first_of_all_matches(seed):
    chance = random.Random(seed)
    tags = ("<p>", "<b class=x>", "</b>", "<div>", "<div class=x>", "</div>", "<template><p></template>", "text")
    parts = ("p", "b", ".x", "div > p", "div .x", "html", "*", ":scope > body", "p + div", "i", "div:has(b)", ".")
    for _ in range(40):
        page = parse_html("http://shop.example/", "".join(chance.choices(tags, k=12)))
        listed = chance.sample(parts[:-1], 2) if chance.random() < 0.5 else [chance.choice(parts)]
        selector = Selector("css", ", ".join(listed))
        first = [match.node.mem_id for match in locate_first(page, selector)]
        assert first == [match.node.mem_id for match in locate(page, selector)[:1]]


@pytest.mark.parametrize(
    "css", [":is(.card, tr) a", ":has(> h3) a", "main :where(.card) a", '.card:has(:text-is("New")) a']
)
def test_a_function_finds_an_ancestor_at_any_height(texts, css):
    assert texts('<main><div class="card"><i> New </i><h3><a>Oak</a></h3></div></main>', "css", css) == ["Oak"]


@pytest.mark.parametrize("css", [r".c\+\+:not(.old)", r"#\31 :has(b)", r"#\31  :is(b)"])
def test_a_function_may_follow_an_escaped_name(texts, css):
    assert texts('<p id="1" class="c++"><b>Oak</b></p>', "css", css) == ["Oak"]


def test_format_1_found_only_the_children_of_a_leading_function():
    page = parse_html("http://a.test/", "<div><p><a>Oak</a></p><a>Elm</a></div>")
    assert [match.text for match in former_matches(page, Selector("css", ":is(div) a"))] == ["Elm"]
    assert former_matches(page, Selector("css", "div a")) is None
