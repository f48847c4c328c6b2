import json
import textwrap

import pytest

from pagemodel.model import ModelError, parse_model

START = "steps:\n  - goto: https://shop.example/\n"
FIELD = "  - extract: {title: h1}\n"


def refusal(text, file="shop.yaml"):
    with pytest.raises(ModelError) as caught:
        parse_model(text, file)
    return str(caught.value)


@pytest.mark.parametrize(
    ("steps", "line", "words"),
    [
        ("- clik: a", 1, "did you mean `click`?"),
        ("- open: /a", 1, "did you mean `goto`?"),
        ("- click:a", 1, "space after the colon"),
        ("- click: {selector: a}", 1, "did you mean `css`?"),
        ("- click: a\n  optinal: true", 2, "did you mean `optional`?"),
        ("- click: a\n  find: b", 2, "start it with `- `"),
        ("- click: #buy", 1, "in quotes"),
        ("- click: a\n  optional: maybe", 2, "true or false"),
        ("- click: {css: a, xpath: //a}", 1, "exclude each other"),
        ("- click: {css: a, json: $.a}", 1, "`css` and `json`"),
        ("- click: {optional: true}", 1, "needs one of"),
        ("- click: {css: h1, h2}", 1, "comma needs quotes"),
        ("- click: {css: a[href]}", 1, "put quotes around"),
        ("- click: {link_text: ''}", 1, "is empty"),
        ("- click: //a", 1, "{xpath: …}"),
        ("- click: a:contains(Next)", 1, "`link_text`"),
        ("- click: li:first", 1, "jQuery"),
        ("- click: a[href=/x]", 1, "in quotes"),
        ("- click: a[rel=“next”]", 1, "curly quotes"),
        ("- click: {xpath: '//a[ends-with(@href, 1)]'}", 1, "no function `ends-with`"),
        ("- click: {xpath: '//a['}", 1, "not XPath"),
        ("- each: {json: items}", 1, "not a JSON path"),
        ("- click: [data-next]", 1, "`click` takes one value"),
        ("- paginate: {scroll: true}", 1, "takes `page`"),
        ("- wait: 2", 1, "seconds"),
        ("- press: Entr", 1, "did you mean `Enter`?"),
        ("- fill: {css: input}", 1, "`value` is missing"),
        ("- fill: {css: input, value: “Praha”}", 1, "curly quotes"),
        ("- fill: {css: input, value: '${inptu}'}", 1, "did you mean `input`?"),
        ("- fill: {css: input, value: '${run.day}'}", 1, "${run.date}"),
        ("- fill: {css: '#${ secret.A }', value: x}", 1, "would be stored"),
        ("- extract:\n    a: h1\n    b: #name", 3, '"#name"'),
        ("- extract:\n    a: h1\n    b: .main #name", 3, "as a comment"),
        ("- extract:\n    a: h1\n    a: h2", 3, "given twice"),
        ("- extract:\n  a: h1", 1, "indent them further"),
        ("- extract:\n    a: a::attr(href)", 2, "`attr`"),
        ("- extract:\n    a: h1\n    b: {value: '${c}'}", 3, "is not set here"),
        ("- extract:\n    a:\n      css: b\n      type: float", 4, "did you mean `number`?"),
        ("- extract:\n    a:\n      css: b\n      regex: (", 4, "not a regular expression"),
        ('- extract:\n    a:\n      css: b\n      regex: "\\d+"', 4, "single quotes"),
        ("- extract:\n    a:\n      css: b\n      fields:\n        c: {css: i, atr: x}", 5, "did you mean `attr`?"),
        ("- extract:\n    a: {css: a, get: url}", 2, "attr: href"),
        ("- extract:\n    a: {value: '${secret.A}'}", 2, "would be stored"),
        ("- each: {css: li, as: item}\n- extract:\n    a: {css: b, in: itme}", 3, "did you mean `item`?"),
        ("- fork:\n  - - click: a\n  - - click: b\n    - folow: c", 4, "did you mean `follow`?"),
        ("- fork:\n  - - click: a\n  - - each:\n        css: b\n        emty: c", 5, "did you mean `empty`?"),
        ("- fork:\n  - click: a", 2, "takes a list"),
        ("- collect:\n    as: all\n    steps:\n      - each: li\n      - extact: {a: b}", 5, "did you mean `extract`?"),
        ("- collect:\n    as: all\n    steps:\n      - follow: {css: a, only_new: true}", 4, "inside `collect`"),
        ("- table:\n    css: table\n    columns:\n      a: {headng: A}", 4, "did you mean `heading`?"),
        ("- paginate:\n    next:\n      csss: a", 3, "did you mean `css`?"),
        ("- paginate: a.next", 1, "takes a mapping"),
        ("- paginate: {url: /list}", 1, "${page}"),
        ("- paginate: {next: a, max_pages: 0}", 1, "max_pages"),
        ("- crawl: {include: '${input}'}", 1, "cannot hold a variable"),
        ("- values: {of: red, as: colour}", 1, "takes a list"),
        ("- when: {value: a}", 1, "go together"),
        ("- click: a\n- yield: [titel]", 2, "not set before"),
    ],
)
def test_a_mistake_in_a_step_is_named_at_its_line(steps, line, words):
    message = refusal(START + textwrap.indent(steps, "  ") + "\n" + FIELD)
    assert message.startswith(f"shop.yaml:{line + 2}: ") and words in message and "\n" not in message


@pytest.mark.parametrize(
    ("top", "line", "words"),
    [
        ("shedule: '@daily'", 1, "did you mean `schedule`?"),
        ("schedule: every day", 1, "not a schedule"),
        ("schedule: */5 * * * *", 1, "quotes"),
        ("schedule: {afterr: other}", 1, "did you mean `after`?"),
        ("schedule: {after: shop}", 1, "after itself"),
        ("site:\n  rate: 5/s\n  concurency: 2", 3, "did you mean `concurrency`?"),
        ("site: {rate: 5/month}", 1, "length of time"),
        ("site: {allowed_hosts: ['https://a.example/']}", 1, "not a host"),
        ("site:\n\trate: 5/s", 2, "not tabs"),
        ("site:\n\xa0\xa0rate: 5/s", 2, "no-break"),
        ("timezone: Prague", 1, "not a time zone"),
        ("locale: klingon", 1, "not a locale"),
        ("engine: htp", 1, "did you mean `http`?"),
        ("version: 2", 1, "version 1"),
        ("key: [titel]", 1, "did you mean `title`?"),
        ("checks: {min_fill: {titel: 90%}}", 1, "did you mean `title`?"),
        ("checks: {max_drop: 50}", 1, "not a share"),
        ("input:\n  - a\n  - {fyle: a.csv}", 3, "did you mean `file`?"),
        ("setup:\n  - goto: /\n  - each: li", 3, "`setup` takes no `each`"),
        ("setup:\n  - goto: /\n  - yield", 3, "`setup` takes no `yield`"),
        ("```yaml", 1, "Markdown fence"),
        ("key: [title]\n---", 3, "one model"),
        ("description: a\x01", 1, "control character"),
    ],
)
def test_a_mistake_at_the_top_is_named_at_its_line(top, line, words):
    message = refusal(f"{top}\n{START}{FIELD}")
    assert message.startswith(f"shop.yaml:{line}: ") and words in message


def test_every_mistake_is_listed():
    message = refusal(f"{START}  - clik: a\n  - folow: b\n")
    assert [line.split(":")[1] for line in message.splitlines()] == ["3", "4"]


def test_a_json_model_has_lines_too():
    text = json.dumps({"steps": [{"goto": "/"}, {"extract": {"a": {"css": "b", "tpye": "int"}}}]}, indent="\t")
    line = next(number for number, text in enumerate(text.splitlines(), 1) if "tpye" in text)
    assert refusal(text, "shop.json") == f"shop.json:{line}: unknown key `tpye`; did you mean `type`?"


@pytest.mark.parametrize(
    ("slip", "words"), [('{"goto": "/"},]}', "no comma"), ("{“goto”: “/”}]}", "curly"), ("// a\n]}", "no comments")]
)
def test_what_is_not_json_is_named(slip, words):
    message = refusal('{"steps": [\n' + slip, "shop.json")
    assert message.startswith("shop.json:2: this is not JSON") and words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("# nothing\n", "`steps:`"),
        ("- goto: /", "`steps:`"),
        ("key: a", "`steps` is missing"),
        ("steps: []", "at least one"),
        ("steps:\n- click: a", "needs a page"),
        (f"engine: http\n{START}  - hover: a", "needs a browser"),
        (f"keep: current\n{START}  - follow: {{css: a, only_new: true}}", "keep: all"),
    ],
)
def test_a_model_that_cannot_run(text, words):
    assert words in refusal(text)
