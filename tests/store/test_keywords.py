import random

import pytest

from pagemodel.content.keywords import keywords
from pagemodel.errors import UsageError
from pagemodel.model import ModelError, parse_model
from pagemodel.model.input_sources import KeywordsSource
from pagemodel.store.history.keywords import model_keywords

FILLER = "council budget bridge school market harbour festival museum garden station river library".split()  # noqa: SIM905
FIELDS = "{id: h1, text: p}"


def texts(rng, count, extra=""):
    return [f"The {' and the '.join(rng.sample(FILLER, 4))} were open. {extra}" for _ in range(count)]


def phrases(*arguments, **options):
    return [keyword.phrase for keyword in keywords(*arguments, **options)]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("planted", "expected"),
    [
        ("The zorblax and the river were open.", "zorblax"),
        ("Bank of Quenya, open!", "bank of quenya"),
        ("Microsoft.", "microsoft"),
        ("The Žižkov-Tower and the school", "žižkov-tower"),
        ("चुनाव, open", "चुनाव"),
    ],
)
def test_a_planted_phrase_comes_first(seed, planted, expected):
    rng = random.Random(seed)
    assert phrases(texts(rng, 12) + texts(rng, 8, planted), texts(rng, 60), 3)[0] == expected


def test_nothing_stands_out_from_itself_and_stopped_words_never_do():
    usual = texts(random.Random(0), 30)
    assert phrases(usual, usual, 10) == []
    assert phrases([f"{text} Cookie policy. 2026. Zorblax" for text in usual], usual, 10, ["COOKIE", "policy"]) == [
        "zorblax"
    ]
    assert phrases(["Der Streik und die Bahn", "Die Folgen, und der Streik"], [], 5) == ["streik"]


def test_a_crawl_strays_only_so_far_from_its_seeds(history):
    rng, made = random.Random(0), iter(range(10**6))

    def found(extra="", count=10):
        return [{"id": str(next(made)), "text": text} for text in texts(rng, count, extra)]

    def followed(**keys):
        source = KeywordsSource(keywords=history.name, **keys)
        return [keyword.phrase for keyword in model_keywords(history.engine, source, ["river"])]

    assert followed() == []
    history.run({"river": found(count=80)}, fields=FIELDS, top="key: id\nkeep: all")
    chain = {"river": found("Alpha."), "alpha": found("Bravo."), "bravo": found("Charlie."), "charlie": found("Delta.")}
    history.run(chain, fields=FIELDS, top="key: id\nkeep: all\nchecks: {max_drop: 100%}")
    assert [followed(depth=depth) for depth in (1, 2, 3)] == [
        ["alpha"],
        ["alpha", "bravo"],
        ["alpha", "bravo", "charlie"],
    ]
    assert followed(top=1) == ["alpha"]
    assert followed(stop=["alpha"]) == []
    with pytest.raises(UsageError, match=r"no field `txet`.*text"):
        followed(field="txet")
    with pytest.raises(UsageError, match="published nothing"):
        model_keywords(history.engine, KeywordsSource(keywords="nobody"))


def test_its_keys_go_with_keywords_only():
    with pytest.raises(ModelError, match="`top` only goes with `keywords`"):
        parse_model("input: {model: a, top: 3}\nsteps: [goto: '${input}']")
