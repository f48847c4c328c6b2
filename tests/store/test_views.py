from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
import sqlalchemy as sa

from databases import History, items
from pagemodel.store.history.views import sql_name


def view(history):
    with history.engine.connect() as connection:
        name = sql_name(history.name).replace('"', '""').replace("%", "%%")
        return [
            row._asdict() for row in connection.exec_driver_sql(f'select * from pagemodel_data."{name}" order by 1')
        ]


@pytest.mark.parametrize(
    ("kind", "value", "typed"),
    [
        ("int", 7, 7),
        ("number", 1.5, Decimal("1.5")),
        ("bool", False, False),
        ("date", "2026-02-03", date(2026, 2, 3)),
        ("datetime", "2026-02-03T10:00:00+01:00", datetime(2026, 2, 3, 9, tzinfo=UTC)),
    ],
)
def test_a_retyped_field_never_fails_the_view(history, kind, value, typed):
    old = [{"id": "a", "price": "2026-13-45"}, {"id": "b", "price": "9" * 19}, {"id": "c", "price": "today"}]
    history.run(old, fields="{id: .id, price: .price}")
    assert view(history) == old
    history.run([*items("d", price=value), "cut"], fields=f"{{id: .id, price: {{css: .price, type: {kind}}}}}")
    assert [row["price"] for row in view(history)] == [None, None, None, typed]


def test_the_view_gains_and_loses_fields_and_keeps_its_grants(history):
    history.run(items("a"))
    history.sql(f"grant select on pagemodel_data.{history.name} to public")
    fields = "{id: .id, tags: {css: .tag, all: true}}"
    history.run([{"id": "b", "tags": ["x"]}, "cut"], fields=fields)
    assert view(history) == [{"id": "a", "tags": None, "price": "1"}, {"id": "b", "tags": ["x"], "price": None}]
    history.run([{"id": "b", "tags": ["x"]}], fields=fields)
    history.run(items("b"), on=0)
    assert view(history) == [{"id": "b", "tags": ["x"]}]
    assert history.sql(f"select has_table_privilege('public', 'pagemodel_data.{history.name}', 'select')") == [(True,)]


def test_names_stay_text(database):
    history = History(database, 'Bob\'s "shop"; 100% :model {0} ' + "ž" * 40)
    odd = ['a"b', "it's %s :x {0}", "ž" * 40 + "1", "ž" * 40 + "2", "back\\slash", ""]
    record = {"id": "a", "price": 1} | {name: name for name in odd}
    assert history.run([record]).message == "1 added, 0 changed, 0 removed"
    assert view(history) == [{sql_name(name): value for name, value in record.items()}]


def test_a_users_own_view_is_never_dropped(history):
    history.run(items("a"))
    history.sql(f"create view public.{history.name} as select price from pagemodel_data.{history.name}")
    verdict = history.run(items("a", price="free"), fields="{id: .id, price: .price}")
    assert (verdict.changed, "keeps its old columns" in verdict.message) == (1, True)
    with history.engine.begin() as connection:
        connection.execute(sa.text(f"drop view public.{history.name}"))
    history.run(items("a", price="free"), fields="{id: .id, price: .price}")
    assert view(history) == [{"id": "a", "price": "free"}]
