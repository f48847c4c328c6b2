import json
import random
from pathlib import Path
from urllib.parse import quote

import jsonschema
import pytest
import yaml

from pagemodel.model import ModelError, json_schema, load_model, parse_model
from pagemodel.model.dependents import models_among
from pagemodel.model.schema import defaults_schema, shared_steps_schema
from pagemodel.model.templates import fill_css, fill_jsonpath, fill_regex, fill_text, fill_url, fill_value, fill_xpath
from pagemodel.model.usage import names_under

GOTO = "steps:\n- goto: https://shop.example/\n"
FILL = '- fill: {css: input, value: "${term}"}\n'


def parsed(steps, **files):
    shared = {f"shared/{name}.yaml": text for name, text in files.items()}
    return parse_model(GOTO + steps, "models/m.yaml", shared)


def refusal(steps, **files):
    with pytest.raises(ModelError) as error:
        parsed(steps, **files)
    return str(error.value)


def use(name, **values):
    return f"- use: shared/{name}.yaml\n  with: {json.dumps(values)}\n"


def test_steps_take_the_place_of_a_use_in_every_list():
    one = "[{use: shared/a.yaml}]"
    text = f"setup: {one}\nsteps:\n- fork: [{one}, []]\n- collect: {{as: all, steps: {one}}}\n"
    model = parse_model(text, shared={"shared/a.yaml": "- use: ./shared/b.json", "shared/b.json": '[{"goto": "/x"}]'})
    fork, collect = model.steps
    found = [*model.setup, *fork.paths[0], *collect.steps]
    assert [str(step) for step in found] == ["goto: /x"] * 3
    assert len({step.line for step in found}) == 3
    assert f"line {found[1].line}" == "line 1 of shared/b.json (used at line 1 of shared/a.yaml, from line 3)"
    assert [str(model.line(int(step.line))) for step in found] == [str(step.line) for step in found]


def test_a_pager_and_its_list_may_stand_in_two_files():
    model = parsed("- paginate: {next: a, empty: .none}\n- use: shared/a.yaml\n", a="- each: li")
    assert model.steps[-1].empty.css == ".none"


@pytest.mark.parametrize(
    ("step", "read", "fill"),
    [
        ({"goto": "https://shop.example/${term}?q=${term}"}, lambda step: step.url, fill_url),
        ({"click": "a[title='${term}']"}, lambda step: step.written.text, fill_css),
        ({"click": {"xpath": "//a[.=${term} or @id='x${term}']"}}, lambda step: step.xpath, fill_xpath),
        ({"each": {"json": "$.${term}[?@.a==${term}]"}}, lambda step: step.json_path, fill_jsonpath),
        ({"when": {"value": "x", "matches": "^${term}$"}}, lambda step: step.matches, fill_regex),
        ({"fill": {"css": "a", "value": "$${term} ${term}"}}, lambda step: step.value, fill_text),
    ],
)
def test_any_value_lands_as_a_variable_would(step, read, fill):
    chance = random.Random(15)
    inline = read(parsed(f"- values: {{of: [1], as: term}}\n- {json.dumps(step)}").steps[-1])
    pieces = [*"'\"{}%\\/&# \n\xa0é1.:=", "%41", "$${", "${input}", "word"]
    for _ in range(40):
        given = "".join(chance.choices(pieces, k=chance.randrange(5)))
        handed_on = use("inner", term="${outer}")
        model = parsed(use("a", outer=given), a=handed_on, inner=f"- {json.dumps(step)}")
        value = fill_text(given, {"input": "a/b'c"}.get)
        assert fill(read(model.steps[-1]), {"input": "a/b'c"}.get) == fill(inline, {"term": value}.get)


def test_a_url_may_start_with_a_value_whose_own_variables_stay_data():
    model = parsed(use("a", base="https://shop.example/${input}/all"), a="- goto: ${base}?page=1")
    assert fill_url(model.steps[-1].url, lambda _: "a/b") == f"https://shop.example/{quote('a/b', safe='')}/all?page=1"


@pytest.mark.parametrize(
    ("given", "asked", "value"),
    [
        ("50", "${x}", 50),
        ('"50"', "${x}", "50"),
        ("01234", "${x}", "01234"),
        ("1.50", "costs ${x}", "costs 1.50"),
        ('[1, "${input.sku}"]', "${x}", [1, "A7"]),
        ("{user: ann}", "${x.user}", "ann"),
        ('"${input}"', "${x.sku}", "A7"),
    ],
)
def test_values_keep_their_types_in_a_body(given, asked, value):
    request = f'- request: {{url: /, body: {{a: "{asked}"}}}}'
    model = parsed(f"- use: shared/a.yaml\n  with: {{x: {given}}}", a=request)
    assert fill_value(model.steps[-1].body["a"], {"input.sku": "A7"}.get) == value


def test_values_belong_to_one_use():
    model = parsed(use("a", term="one") + use("a", term="two"), a=FILL)
    assert [fill_text(step.value, None) for step in model.steps[1:]] == ["one", "two"]
    assert refusal(use("a", term="one") + FILL, a=FILL).startswith("models/m.yaml:5: `${term}` is not set here")
    inner = refusal(use("a", term="one"), a=FILL + "- use: shared/b.yaml", b=FILL)
    assert inner.startswith("models/shared/b.yaml:1: `${term}` is not set here")


def test_a_field_takes_over_the_name_of_a_value_once_it_is_set():
    fields = '- extract: {term: {value: "${term}"}, again: {value: "${term}"}}'
    first, second = parsed(use("a", term="one"), a=fields).steps[-1].fields.values()
    assert (fill_text(first.value, None), second.value) == ("one", "${term}")


def test_a_secret_is_known_as_one_wherever_it_is_handed():
    model = parsed(use("a", term="Bearer ${secret.TOKEN}"), a=FILL)
    assert names_under(model, "secret") == ["TOKEN"]
    assert "would be stored" in refusal(use("a", x=["${secret.TOKEN}"]), a='- values: {of: "${x}", as: y}')
    assert "a script gets none" in refusal(use("a", x="${secret.TOKEN}"), a="- script: return vars.x")


def test_a_timeout_beside_use_is_that_of_its_steps():
    model = parsed("- use: shared/a.yaml\n  timeout: 3s", a="- click: a\n- click: {css: b, timeout: 1s}")
    assert [step.timeout for step in model.steps] == [None, 3, 1]


@pytest.mark.parametrize(
    ("steps", "shared", "start", "words"),
    [
        (use("a"), "\n- clik: a", "shared/a.yaml:2", "did you mean `click`? (used at models/m.yaml:3)"),
        (use("a"), "- extract:\n    a: b\n    c: {typ: int}", "shared/a.yaml:3", "did you mean `type`"),
        (use("a"), "- click: a\n- click: 'b", "shared/a.yaml:2", "quotes"),
        (use("a"), "- fill:\n    css: a\n    value: ${term}", "shared/a.yaml:3", "`with: {term: VALUE}`"),
        (use("a") + "- clik: b", "- click: a\n- click: b\n- click: c", "m.yaml:5", "unknown command"),
        (use("a"), "steps:\n- click: a", "shared/a.yaml:1", "has no `steps:`"),
        (use("a"), "", "shared/a.yaml:1", "a list of steps"),
        (use("a"), "- use: shared/a.yaml", "shared/a.yaml:1", "shared/a.yaml uses shared/a.yaml"),
        (use("a", trem="x"), FILL, "m.yaml:3", "remove it, or did you mean `term`?"),
        (use("a", secret="x"), FILL, "m.yaml:4", "cannot name a value"),
        (use("a", x={"a": 1}), "- click: .${x.b}", "shared/a.yaml:1", "gives `x` no `b`"),
        ("- extract: {n: a}\n" + use("a", term="${n}"), "- extract: {n: b}\n" + FILL, "shared/a.yaml:2", "set anew"),
        ("- use: shared/a.yaml\n  with:\n    term: #id", FILL, "m.yaml:5", "is empty"),
        ("- use: shared/a.yaml\n  term: x", FILL, "m.yaml:4", "unknown key `term`"),
        ("- use: shared/a.yaml\n- with: {term: x}", FILL, "m.yaml:4", "belongs to the `use` above it"),
        ("- use: a.yaml", FILL, "m.yaml:3", "did you mean `shared/a.yaml`?"),
        ("- use: /etc/a.yaml", FILL, "m.yaml:3", "from the model's folder"),
        ("- use: shared/${input}.yaml", FILL, "m.yaml:3", "takes no variable"),
    ],
)
def test_a_mistake_names_its_file_and_line(steps, shared, start, words):
    first = refusal(steps, a=shared).splitlines()[0]
    assert first.startswith(f"models/{start}: ")
    assert words in first


def chain(text, last):
    files = {f"f{n}": text.replace("NEXT", f"shared/f{n + 1}.yaml") for n in range(4)}
    return files | {"f4": last}


def test_what_would_blow_up_is_refused():
    assert "500 uses" in refusal(use("f0"), **chain("- use: NEXT\n" * 100, "- click: a"))
    assert "5 files deep" in refusal(use("f0"), **chain("- use: NEXT", "- use: shared/f5.yaml"))
    doubling = chain(f'- use: NEXT\n  with: {{term: "{"${term}" * 200}"}}', FILL)
    assert "more than 1 MB" in refusal(use("f0", term="x"), **doubling)
    aliased = f"- fork: [&way [{{use: shared/a.yaml}}]{', *way' * 5000}]"
    assert "50,000 values" in refusal(aliased, a=f"- values: {{of: {list(range(5000))}, as: n}}")


@pytest.fixture
def models(tmp_path):
    folder = tmp_path / "models"
    (folder / "shared").mkdir(parents=True)
    (folder / "shared/a.yaml").write_text("- click: a")
    (folder / "m.yaml").write_text(GOTO + use("a"))
    return folder


@pytest.mark.parametrize("path", ["../outside.yaml", "../absent.yaml", "shared/link.yaml", "linked/outside.yaml"])
def test_no_file_is_read_from_outside_the_models_folder(models, path):
    (models.parent / "outside.yaml").write_text("- click: a")
    (models / "shared/link.yaml").symlink_to(models.parent / "outside.yaml")
    (models / "linked").symlink_to(models.parent)
    (models / "m.yaml").write_text(f"{GOTO}- use: {path}")
    with pytest.raises(ModelError, match=r"m.yaml:3: .* leads out of the models folder"):
        load_model(models / "m.yaml")


def test_a_model_in_a_subfolder_reaches_up_to_the_models_folder(models, monkeypatch):
    (models / "team").mkdir()
    (models / "team/m.yaml").write_text(f"{GOTO}- use: ../shared/a.yaml")
    assert load_model(models / "team/m.yaml").shared_files == {"../shared/a.yaml": "- click: a"}
    monkeypatch.setenv("PAGEMODEL_MODELS", str(models / "team"))
    with pytest.raises(ModelError, match="leads out"):
        load_model(models / "team/m.yaml")


def test_a_file_is_read_as_windows_saves_it(models):
    (models / "shared/a.yaml").write_bytes("# žluť\r\n- click: a\r\n".encode("utf-16"))
    assert str(load_model(models / "m.yaml").steps[-1].line) == "2 of shared/a.yaml (used at line 3)"


def test_a_shared_file_stands_for_the_models_that_use_it(models):
    (models / "other.yaml").write_text(GOTO)
    (models / "shared/unused.yaml").write_text("- click: a")
    (models / "shared/a.yaml").write_text("- click: 'broken")
    (models / "shared/model.yaml").write_text(GOTO)
    assert models_among([models]) == [models / "m.yaml", models / "other.yaml"]
    assert models_among([models / "shared"]) == [models / "m.yaml", models / "shared/model.yaml"]


@pytest.mark.parametrize("name", ["models", "crawls"])
def test_its_models_are_found_from_inside_the_shared_folder(models, monkeypatch, name):
    folder = models.rename(models.with_name(name))
    monkeypatch.chdir(folder / "shared")
    assert models_among([Path("a.yaml")]) == [Path("../m.yaml")]


def test_its_models_are_found_in_subfolders(models):
    (models / "team").mkdir()
    (models / "team/m.yaml").write_text(f"{GOTO}- use: ../shared/a.yaml")
    assert models_among([models / "shared/a.yaml"]) == [models / "m.yaml", models / "team/m.yaml"]


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (json_schema, f"defaults: false\n{GOTO}{use('a', term=[1])}", f"{GOTO}- use: a.yaml\n  wiht: {{}}"),
        (shared_steps_schema, FILL + use("a"), GOTO),
        (defaults_schema, "site: {rate: 5/s}\nnotify: {to: team}", GOTO),
    ],
)
def test_each_kind_of_file_has_a_schema(schema, good, bad):
    validator = jsonschema.Draft202012Validator(schema())
    assert (validator.is_valid(yaml.safe_load(good)), validator.is_valid(yaml.safe_load(bad))) == (True, False)
