import re

import pytest
import yaml
from dlt.common.normalizers.naming.snake_case import NamingConvention
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemodel.errors import UsageError
from pagemodel.model import parse_model
from pagemodel.model.deliver import Content
from pagemodel.store.delivery._table_names import column_names, table_name
from pagemodel.store.delivery.destinations import Destination
from repository import REPOSITORY

STEPS = "steps: [goto: https://shop.example/]\n"
NAMES = st.text("aB_ -1č价", min_size=1, max_size=4) | st.text("ab_", min_size=45, max_size=70)


@pytest.mark.parametrize(
    ("entry", "advice"),
    [
        ("s3://bucket/flats.csv", "takes {folder: NAME} or {warehouse: NAME}"),
        ("{folder: 's3://bucket'}", "`folder` takes a name"),
        ("{folder: a, warehouse: b}", "exclude each other"),
        ("{send: changes}", "needs one of: folder, warehouse"),
        ("{folder: a, send: change}", "changes"),
        ("{warehouse: a, table: customers}", "unknown key `table`"),
        ("{warehouse: a, path: '${run.id}.csv'}", "is for a `folder`"),
        ("{folder: a, path: '../${run.id}.csv'}", "not a path inside the folder"),
        ("{folder: a, path: '/etc/${run.id}.csv'}", "not a path inside the folder"),
        ("{folder: a, path: '${run.date:../%Y}/${run.id}.csv'}", "not a path inside the folder"),
        ("{folder: a, path: 'zip::s3://b/${run.id}.csv'}", "not a path inside the folder"),
        ("{folder: a, path: '${secret.key}${run.id}.csv'}", "takes ${run.id} and ${run.date}"),
        ("{folder: a, path: '${run.id}.txt'}", "use one of .csv"),
        ("{folder: a, path: '${run.date}.csv'}", "or add `overwrite: true`"),
        ("{folder: a, path: a.csv, send: changes, overwrite: true}", "changes would be lost"),
        ("[{folder: a}, {folder: a, send: changes}]", "write to one place"),
    ],
)
def test_a_mistake_is_told_with_its_line_and_the_repair(entry, advice):
    with pytest.raises(UsageError, match=rf"shop.yaml:2: .*{re.escape(advice)}"):
        parse_model(f"{STEPS}deliver: {entry}", "shop.yaml")


def test_the_examples_of_the_guide_load():
    examples = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/guides/delivery.md").read_text(), re.DOTALL)
    assert len(examples) > 1
    for example in examples:
        assert parse_model(example + ("" if "steps" in yaml.safe_load(example) else STEPS)).deliver


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sets(NAMES, max_size=12))
def test_names_never_collide_and_dlt_leaves_them_alone(names):
    naming = NamingConvention(max_length=63)
    tables = [table_name(name, content) for name in names for content in (Content.CURRENT, Content.CHANGES)]
    columns = list(column_names(names).values())
    for made in (tables, columns):
        assert len(set(made)) == len(made)
        assert [naming.normalize_path(name) for name in made] == made
    assert not set(tables) & {table_name(table, Content.CURRENT) for table in set(tables) - names}


def test_a_heading_becomes_a_readable_column():
    assert list(column_names(["Cena (Kč)", "2024", "price"]).values()) == ["cena_kc", "x2024", "price"]


def test_no_spelling_of_a_credential_is_left_in_a_message():
    destination = Destination("postgres://ann:p%40ss@db/x?token=abcd", {"dlt": {"key": "line\nbreak"}})
    message = "p@ss p%40ss abcd 'line\\nbreak' at https://s3.example/a?Signature=zzz failed"
    assert destination.redact(message) == "*** *** *** '***' at https://s3.example/a?*** failed"
    assert repr(destination) == "Destination()"
