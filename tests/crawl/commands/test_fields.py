import pytest

from sites import Reply, as_json

PAGE = """<title> A  shop </title><base href="/shop/"><h1 data-id="007">Red&nbsp;<b>axe</b><script>x</script></h1>
<p class=price>1,299.50 USD</p><p class=none>Ask us</p><time datetime="2026-03-01T10:00">today</time>
<ul><li><a href="a?x=1">A</a> <i>1</i></li><li><a>B</a></li></ul><svg viewBox="0 0 1 1"></svg>
<script id=data>{"a": "x  y"}</script><p>Maker: Acme</p>"""
FIELDS = {
    "h1": "Red axe",
    "{css: h1 b, get: html}": "<b>axe</b>",
    "{css: h1, get: tag}": "h1",
    "{css: h1, attr: data-id}": "007",
    "{css: svg, attr: viewBox}": "0 0 1 1",
    "{css: a, attr: href}": "SITE/shop/a?x=1",
    "{css: a, attr: href, all: true}": ["SITE/shop/a?x=1"],
    "{css: a, attr: href, all: true, optional: true}": ["SITE/shop/a?x=1", None],
    "{css: a, type: url}": "SITE/shop/A",
    "{get: url}": "SITE/",
    "{get: title}": "A shop",
    "{get: source, regex: '<time[^ ]*'}": "<time",
    "{value: 01234}": "01234",
    "{value: '12', type: int}": 12,
    "{value: '$${a} ${run.date} ${run.date-1:%d.%m.%Y} ${run.date+31}'}": "${a} 2026-03-01 28.02.2026 2026-04-01",
    "{css: .price, type: number}": 1299.5,
    "{css: .price, regex: '[A-Z]+'}": "USD",
    "{css: .price, regex: '(EUR)|(USD)'}": "USD",
    "{css: .price, regex: '(EUR)?$', optional: true}": None,
    "{css: time, attr: datetime, type: datetime}": "2026-03-01T10:00:00+01:00",
    "{css: '#data', type: json}": {"a": "x  y"},
    "{css: .none, type: number, optional: true}": None,
    "{css: .none, type: number, default: 0}": 0,
    "{css: .gone, default: 007}": "007",
    "{css: .gone, default: '${run.date}'}": "2026-03-01",
    "{css: .gone, all: true}": [],
    "{json: $.gone, default: false}": False,
    "{css: li, fields: {name: a}}": {"name": "A"},
    "{css: li, all: true, fields: {n: {css: i, type: int, optional: true}, t: {css: h1 b, in: page}}}": [
        {"n": 1, "t": "axe"},
        {"n": None, "t": "axe"},
    ],
}


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_every_field_key(read, engine):
    steps = "- extract:\n" + "".join(f"    f{n}: {spec}\n" for n, spec in enumerate(FIELDS))
    found = read(PAGE, steps, engine=engine, top="timezone: Europe/Prague")
    assert {spec: found.column(f"f{n}")[0] for n, spec in enumerate(FIELDS)} == FIELDS


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (".gone", "nothing matches `.gone`"),
        ("{css: h1, attr: href}", "no attribute `href`"),
        ("{css: .none, type: number}", "no number in “Ask us”"),
        ("{css: 'p[class]', type: number, all: true}", "no number in “Ask us”"),
        ("{css: p, attr: class, type: int, all: true}", "no int in “price”"),
        ("{css: h1, regex: blue}", "no match of `blue`"),
        ("{css: li, all: true, fields: {n: i}}", "`a.n`"),
        ("{label: Maker, attr: href}", "not an element"),
        ("{value: 1 or 2, type: int, optional: true}", "1 or 2"),
    ],
)
def test_what_cannot_be_read_fails(read, spec, words):
    assert words in read(PAGE, f"- extract: {{a: {spec}}}").cause


def test_a_regex_that_runs_away_is_stopped(read, monkeypatch):
    monkeypatch.setattr("pagemodel.crawl.fields.conversion.MAX_REGEX_SECONDS", 0.05)
    assert "took more than" in read("a" * 60 + "!", "- extract: {a: {css: body, regex: '^(a|aa)+$'}}").cause


def test_the_locale_is_the_models_or_else_the_pages(read):
    page = Reply('<html lang=de><p>1.250</p><meta content="1.250">')
    steps = "- extract: {p: {css: p, type: number}, m: {css: meta, attr: content, type: number}}"
    assert read(page, steps).records == [{"p": 1250, "m": 1.25}]
    assert read(page, steps, top="locale: en").column("p") == [1.25]
    assert "locale" in read(Reply("<p>1.250</p>"), steps).cause


def test_json_values_keep_their_types(read):
    items = [{"n": 1.125, "tags": ["a", "b"], "by": {"name": "Ann"}}, {"n": 2, "tags": None, "by": None}]
    steps = """
    - extract: {lists: {json: "$.items[:1].tags", all: true}}
    - each: {json: "$.items[*]"}
    - extract:
        n: {json: $.n, type: number}
        tags: {json: $.tags, all: true}
        by: {json: $.by, fields: {name: {json: $.name}}}
        total: {json: $.total, in: page}
    """
    found = read(as_json({"items": items, "total": 2}), steps, top="locale: de")
    assert found.records == [
        {"lists": [["a", "b"]], "n": 1.125, "tags": ["a", "b"], "by": {"name": "Ann"}, "total": 2},
        {"lists": [["a", "b"]], "n": 2, "tags": [], "by": None, "total": 2},
    ]


IMAGES = [
    "<img src=real.jpg srcset='other.jpg 2x'>",
    "<img src='data:image/gif;base64,R0' data-src=real.jpg>",
    "<img src=tiny.jpg data-hover-src=other.jpg data-lazy-src=real.jpg>",
    "<img src=real.jpg data-fallback-src=other.jpg data-url=/product/1>",
    "<img src=tiny.jpg data-original=real.jpg>",
    "<img src=tiny.jpg data-srcset='small.jpg 100w, real.jpg 900w'>",
    "<img src=/img/blank.gif srcset='small.jpg 1x,real.jpg 2x'>",
    "<img src=tiny.jpg> <noscript><img src=real.jpg></noscript>",
    "<img src=real.jpg><noscript><img src=count.gif width=1></noscript>",
    "<picture><source data-srcset=real.jpg><img src=placeholder.png></picture>",
    "<span style=\"background-image: url('real.jpg')\"></span>",
]


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_an_images_real_url(read, engine):
    page = "".join(f"<div>{image}</div>" for image in IMAGES)
    found = read(page, "- extract: {a: {css: 'div > :first-child', get: image, all: true}}", engine=engine)
    assert found.column("a") == [["SITE/real.jpg"] * len(IMAGES)]


def test_what_only_a_browser_can_read(read):
    page = "<p style='position:absolute; margin:0; left:5px; top:6px; width:70px; height:80px'>a<b hidden>b</b></p>"
    steps = "- extract: {t: p, v: {css: p, get: visible_text}, r: {css: p, get: rect}, s: {css: p, get: screenshot}}"
    [record] = read(page, steps, engine="browser").records
    assert (record["t"], record["v"], record["r"]) == ("ab", "a", {"x": 5, "y": 6, "width": 70, "height": 80})
    assert record["s"]["name"] == "s.png" and record["s"]["size"] > 0
