"""A search by the blocks, against one that tests every record."""

import random
import sys

import pytest

from databases import History, items
from pagemodel.store.history._search_blocks import candidates, fold
from pagemodel.store.history.search import search_records
from pagemodel.store.tables import search_blocks

LENIENT = "checks: {min_records: 0, max_drop: 100%}\n"
FIELDS = "{id: .id, code: .code, value: .value}"
VALUES = ["Černý čaj", "STRASSE", "ΟΔΟΣ", 'a\\"b\n', "50%_", 5, 5.0, 1.5, True, None, [7, {"deep": "Oak"}]]
WORDS = [
    "ČERN",
    "čaj ý",
    "ß",
    "οδος",
    "οδοσ",
    '\\"b',
    "%_",
    "5.0",
    "0]",
    "5]",
    "7,",
    '["',
    "TRUE",
    "null",
    "deep",
    "oak",
]
BALLAST = items(*(f"{number}{'x' * 400}" for number in range(90)))  # so that most runs append to the blocks


def keys(connection, history, text, *, removed=False, after=None, most=1000):
    return [row.key for row in search_records(connection, history.name, text, removed=removed, after=after, most=most)]


def assert_same_matches(history, searches):
    with history.engine.connect() as connection:
        by_blocks = [keys(connection, history, text, **options) for text, options in searches]
        assert connection.execute(search_blocks.delete().where(search_blocks.c.model == history.name)).rowcount
        assert by_blocks == [keys(connection, history, text, **options) for text, options in searches]
        connection.rollback()


@pytest.mark.parametrize("seed", range(2))
def test_blocks_change_no_match_whatever_the_runs_did(database, seed):
    chance = random.Random(seed)
    history = History(database)
    history.run({"ballast": [item | {"code": item["id"]} for item in BALLAST]}, fields=FIELDS, own=False, on=0)
    for turn, day in enumerate(chance.sample(range(1, 7), 6)):
        names = chance.sample(["a", "b", "c\n", 'd"', "é", "f", "g", "h"], 6)
        found = [{"id": name, "code": f"{name}!", "value": chance.choice(VALUES)} for name in names]
        key = "key: id" if turn < 4 else "key: code"
        assert history.run(found, top=LENIENT + key, fields=FIELDS, on=day).published
        pages = [{"removed": False}, {"removed": True}, {"after": "b", "most": 2}]
        assert_same_matches(history, [(text, chance.choice(pages)) for text in WORDS])


def test_a_number_that_is_only_spelled_anew_is_found_by_its_new_spelling(history):
    history.run([*BALLAST, *items("a", price=555), *items("b", price=777.0)])
    assert history.run([*BALLAST, *items("a", price=555.0), *items("b", price=777)]).changed == 0
    with history.engine.connect() as connection:
        found = {text: keys(connection, history, text) for text in ("555.0", ".0", "777", "777.0")}
    assert found == {"555.0": ["a"], ".0": ["a"], "777": ["b"], "777.0": []}


def test_a_rare_word_has_one_candidate_and_outdated_lines_do_not_pile_up(history):
    sizes = []
    for price in range(8):
        history.run([*items(*range(600), price=price), *items("Žluťoučký")])
        sizes += history.sql("select sum(length(lines)) from pagemodel.search_blocks where model = :model")[0]
    assert max(sizes) <= 3 * sizes[0]
    with history.engine.connect() as connection:
        assert connection.scalars(candidates(history.name, ["ŽLUŤ"])).all() == ["Žluťoučký"]


def test_every_letter_folds_as_its_other_cases_do():
    letters = [letter for letter in map(chr, range(sys.maxunicode + 1)) if letter.lower() != letter.upper()]
    assert [letter for letter in letters if not fold(letter) == fold(letter.lower()) == fold(letter.upper())] == []
