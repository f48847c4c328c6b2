"""Loads by dlt. Each takes seconds, so longer stories are in tests/faults."""

from datetime import UTC, date, datetime

from pagemodel.store.delivery.courier import deliver_for
from pagemodel.store.delivery.destinations import Destination
from warehouses import select

TOP = "key: id\ndeliver: {warehouse: dwh}"
FIELDS = """{
    id: .id, price: {css: p, type: number}, count: {css: p, type: int}, day: {css: p, type: date},
    at: {css: p, type: datetime}, new: {css: p, type: bool}, tags: {css: p, all: true}, Note: p,
    raw: {css: p, type: json}
}"""
LAMP = {
    "id": "01",
    "price": 1e-12,
    "count": 2**60,
    "day": "2026-03-01",
    "at": "2026-03-01T10:00:00+01:00",
    "new": False,
    "tags": ["a", {"b": 1}],
    "Note": "\uf02612",  # an icon, and dlt's usual mark of a decimal
    "Date seen": "2026-03-01T10:00:00",
}
MISFIT = {"id": "02", "price": 1, "count": 10**22, "tags": [10**22], "Note": True, "raw": "123"}


def test_a_table_follows_the_records_with_their_types(history, tmp_path, monkeypatch):
    url = f"duckdb:///{tmp_path}/crawls.duckdb"
    table = f"pagemodel.{history.name}"
    (tmp_path / ".dlt").mkdir()
    (tmp_path / ".dlt/config.toml").write_text("this would stop dlt, if it were read")
    monkeypatch.chdir(tmp_path)

    def deliver():
        assert deliver_for(history.engine, history.plan.model, lambda *_: Destination(url)).problems == []

    history.run([LAMP], fields=FIELDS)
    history.run([LAMP, {"id": "gone"}, MISFIT], top=TOP, fields=FIELDS)
    deliver()
    columns = 'id, price, count, day, epoch("at"), new, tags, note, date_seen'
    moment = datetime(2026, 3, 1, 9, tzinfo=UTC).timestamp()
    assert select(url, f"select {columns} from {table} where _key = '01'") == [
        ("01", 1e-12, 2**60, date(2026, 3, 1), moment, False, '["a",{"b":1}]', LAMP["Note"], LAMP["Date seen"])
    ]
    misfits = "count, count__v_text, tags, note, raw, raw__v_text"
    assert select(url, f"select {misfits} from {table} where _key = '02'") == [
        (None, str(10**22), f'["{10**22}"]', "true", None, "123")
    ]

    history.run([LAMP, {"id": "02", "price": 2.5}], top=TOP, fields=FIELDS)
    deliver()
    assert select(url, f"select id, price from {table} order by id") == [("01", 1e-12), ("02", 2.5)]
    tables = select(url, "select table_name from information_schema.tables where table_schema = 'pagemodel'")
    assert [name for (name,) in tables if not name.startswith("_dlt")] == [history.name]
