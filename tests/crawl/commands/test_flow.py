from sites import as_json

SHOP = """<h1>Shop</h1>
<section><h2>Tools</h2><p>Axe <i>sold</i></p><p>Saw</p></section><section><h2>Toys</h2><p>Top</p></section>"""


def test_scope_as_and_in(read):
    steps = """
    - each: {css: section, as: group}
    - find: {css: .gone, optional: true}
    - each: p
    - extract: {name: ., group_name: {css: h2, in: group}}
    - extract: {shop: h1}
      in: page
    """
    assert [list(record.values()) for record in read(SHOP, steps).records] == [
        ["Axe sold", "Tools", "Shop"],
        ["Saw", "Tools", "Shop"],
        ["Top", "Toys", "Shop"],
    ]


def test_when(read):
    steps = """
    - each: p
    - extract: {name: {regex: '\\w+'}}
    - fork:
      - [{when: i}, {extract: {why: {value: sold}}}]
      - [{when: {absent: i}}, {when: {value: "${name}", matches: ^T}}, {extract: {why: {value: T}}}]
    """
    assert read(SHOP, steps).records == [{"name": "Axe", "why": "sold"}, {"name": "Top", "why": "T"}]


def test_fork_and_yield(read):
    steps = """
    - values: {of: [NO, NO], as: code}
    - fork: [[{extract: {a: h1}}, yield], []]
    - yield: [code, a]
    """
    assert read(SHOP, steps).records == [{"a": "Shop"}, {"code": "NO", "a": "Shop"}, {"code": "NO", "a": None}] * 2


def test_values_of_a_field(read):
    steps = """
    - extract: {{names: {{css: {css}, all: true}}}}
    - values: {{of: "${{names}}", as: name}}
    - yield: [name]
    """
    assert read(SHOP, steps.format(css="h2")).column("name") == ["Tools", "Toys"]
    assert "list is empty" in read(SHOP, steps.format(css="h3")).cause


def test_a_variable_can_be_the_scope(read):
    steps = """
    - extract: {data: {json: $.data}}
    - each: {json: "$[*]", in: data}
    - find: {json: $.by}
    - extract: {name: {json: $.name}}
    """
    page = as_json({"data": [{"by": {"name": name}} for name in "aab"]})
    assert read(page, steps).column("name") == ["a", "a", "b"]


def test_collect(read):
    steps = """
    - each: section
    - collect: {as: items, steps: [{each: p}, {when: {absent: i}}, {extract: {name: .}}]}
    - extract: {group: h2}
    """
    assert read(SHOP, steps).records == [
        {"items": [{"name": "Saw"}], "group": "Tools"},
        {"items": [{"name": "Top"}], "group": "Toys"},
    ]


def test_the_first_of_a_key_wins_and_a_null_key_fails(read):
    page = "<p id=a>1</p><p id=a>2</p><p id=a>1</p><p>3</p>"
    found = read(page, "- each: p\n- extract: {id: {attr: id, optional: true}, n: .}", top="key: id")
    assert found.records == [{"id": "a", "n": "1"}]
    assert (found.report.repeats, found.report.conflicts) == (2, 1)
    assert "key field `id`" in found.cause


def test_a_value_is_encoded_in_a_url(read):
    steps = """
    - values: {of: ["a&b=c/d #é?%"], as: word}
    - goto: /find/${run.date:%Y/%m}/${word}?q=${word}
    - extract: {a: h1}
    """
    [visit] = read(SHOP, steps, more={"/find/*": SHOP}).site.asked("/find")
    assert visit.path == "/find/2026/03/a%26b%3Dc%2Fd%20%23%C3%A9%3F%25"
    assert visit.query == {"q": "a&b=c/d #é?%"}


def test_an_absent_link_does_not_reopen_the_page(read):
    steps = """
    - extract: {link: {css: a, attr: href, optional: true}}
    - goto: ${link}
    - extract: {a: h1}
    """
    assert "empty" in read(SHOP, steps).cause


def test_paginate_takes_empty_and_optional(read):
    more = {"/1": "<li>a</li>", "/2": "<p>Please try again</p>", "/none/1": "<p class=none>No results</p>"}
    steps = """
    - paginate: {{url: "{url}", {key}}}
    - each: li
    - extract: {{a: .}}
    """
    assert "does not show `.none`" in read(SHOP, steps.format(url="/${page}", key="empty: .none"), more=more).cause
    assert read(SHOP, steps.format(url="/none/${page}", key="empty: .none"), more=more).column("a") == []
    assert read(SHOP, steps.format(url="/gone/${page}", key="optional: true"), more=more).column("a") == []
