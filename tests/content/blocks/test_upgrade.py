import sqlalchemy as sa

from databases import History, empty_url, items, postgres  # noqa: F401
from pagemodel.store import migrations
from pagemodel.store.database import connect
from pagemodel.store.labels import list_pages


def contents(engine):
    with engine.connect() as connection:
        names = set(sa.inspect(connection).get_table_names("pagemodel")) - {"alembic_version"}
        return {name: sorted(connection.scalars(sa.text(f"select t::text from pagemodel.{name} t"))) for name in names}


def test_a_database_from_before_the_labels_keeps_all_its_data(empty_url, monkeypatch):  # noqa: F811
    with monkeypatch.context() as earlier:
        earlier.setattr(migrations, "HEAD", "0001")
        old = connect(empty_url)
    history = History(old, "shop")
    history.run(items(1, 2))
    history.run(items(2, 3, price=5))
    before = contents(old)
    assert before["records"] and before["changes"] and "block_labels" not in before
    new = connect(empty_url)
    assert {name: rows for name, rows in contents(new).items() if name in before} == before
    assert list_pages(new) == []
    assert len(history.sql("select * from pagemodel_data.shop")) == 2
    old.dispose()
    new.dispose()
