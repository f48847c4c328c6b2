import pytest

from pagemodel.model import ModelError, parse_model

STEPS = "steps: [{goto: 'https://shop.example/'}, {extract: {name: h1, price: b}}]\n"
DEFAULTS = """
site:
  rate: 5/s
  concurrency: 4
  headers: {X-Team: pricing, Accept: text/html}
checks: {min_fill: {name: 90%}}
notify: {webhook: team, every_change: true}
airflow: {owner: ann, tags: [shop]}
"""


def parsed(top, defaults=DEFAULTS):
    return parse_model(f"{top}\n{STEPS}", "m.yaml", {"shared/defaults.yaml": defaults})


def test_keys_are_merged_and_the_model_wins():
    model = parsed("site: {rate: 1/s, headers: {accept: '*/*'}}\nchecks: {min_fill: {price: 1}}\nairflow: {tags: [a]}")
    assert (model.site.rate, model.site.concurrency) == (1, 4)
    assert model.site.headers == {"accept": "*/*", "X-Team": "pricing"}
    assert model.checks.min_fill == {"name": 0.9, "price": 1}
    assert (model.airflow.owner, model.airflow.tags) == ("ann", ("a",))


@pytest.mark.parametrize(
    ("top", "told"),
    [
        ("", [("team", True)]),
        ("notify: {on: failure}", [("team", True)]),
        ("notify: {to: chat}", [("chat", False)]),
        ("notify: []", []),
        ("defaults: [site]", []),
    ],
)
def test_who_is_notified(top, told):
    assert [(notify.name, notify.every_change) for notify in parsed(top).notify] == told


def test_default_headers_do_not_follow_an_alias_into_a_request():
    text = "site: {headers: &json {Accept: json}}\nsteps: [request: {url: 'https://other.example/', headers: *json}]"
    model = parse_model(text, shared={"shared/defaults.yaml": "site: {headers: {X-Team: pricing}}"})
    assert "X-Team" in model.site.headers
    assert model.steps[0].headers == {"Accept": "json"}


def test_a_model_that_opts_out_does_not_depend_on_the_file():
    model = parsed("defaults: false", "site: [broken")
    assert (model.site.headers, model.whole_text) == ({}, model.text)


@pytest.mark.parametrize("defaults", ["", "# nothing yet\n"])
def test_the_file_may_be_empty(defaults):
    assert parsed("", defaults).site.rate == 2


@pytest.mark.parametrize(
    ("top", "defaults", "start", "words"),
    [
        ("site: {robots: false}", "site:\n  rate: fast", "shared/defaults.yaml:2", "(a default of m.yaml)"),
        ("site: {rate: fast}", DEFAULTS, "m.yaml:1", "is not a rate"),
        ("", "site: {}\nschedule: 15m", "shared/defaults.yaml:2", "cannot be a default"),
        ("", "- site", "shared/defaults.yaml:1", "are a mapping"),
        ("", "\nsite: {rate: 'x}", "shared/defaults.yaml:2", "quotes"),
        ("", "\nchecks: {min_fill: {title: 1}}", "shared/defaults.yaml:2", "not a field"),
        ("checks: {max_drop: 1}", "\nchecks: {min_fill: {title: 1}}", "m.yaml:1", "line 2 of shared/defaults.yaml"),
        ("defaults: [sit]", DEFAULTS, "m.yaml:1", "did you mean `site`?"),
    ],
)
def test_a_mistake_names_its_file_and_line(top, defaults, start, words):
    with pytest.raises(ModelError) as error:
        parsed(top, defaults)
    assert str(error.value).startswith(f"{start}: ")
    assert words in str(error.value)
