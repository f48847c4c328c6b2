import pytest

from databases import items
from pagemodel.errors import UsageError
from pagemodel.store.inputs import model_rows, query_rows


def test_values_are_text(postgres):
    query = "select '01%s :x' as a, 1.50 as b, true as c, null as d, date '2026-02-03' as e, 'ž' as f; -- a comment"
    assert query_rows(postgres, query) == [
        {"a": "01%s :x", "b": "1.50", "c": "true", "d": None, "e": "2026-02-03", "f": "ž"}
    ]


@pytest.mark.parametrize(
    "query",
    [
        "delete from pagemodel.records",
        "select 1; delete from pagemodel.records",
        "select 1; commit; delete from pagemodel.records",
        "with gone as (delete from pagemodel.records returning key) select * from gone",
        "select set_config('transaction_read_only', 'off', true)",
        "select * from pagemodel.records for update",
        "select * from nowhere",
    ],
)
def test_a_query_may_only_read(history, postgres, query):
    history.run(items("a"))
    with pytest.raises(UsageError, match="one SELECT"):
        query_rows(postgres, query)
    assert history.keys == "a"


@pytest.mark.parametrize(
    ("query", "limits", "words"),
    [
        ("select set_config('statement_timeout', '0', true), pg_sleep(60)", {"seconds": 0.2}, "took more than"),
        ("select generate_series(1, 4)", {"most": 3}, "more than 3 rows"),
        ("select 1 as a, 2 as a", {}, "2 columns named `a`"),
    ],
)
def test_limits(postgres, query, limits, words):
    with pytest.raises(UsageError, match=words):
        query_rows(postgres, query, **limits)


def test_a_bad_url_is_named_without_its_password(postgres):
    for url in ("hunter2", f"postgresql://nobody:hunter2@{postgres.partition('@')[2]}"):
        with pytest.raises(UsageError, match="inputs' database") as raised:
            query_rows(url, "select 1")
        assert "hunter2" not in str(raised.value)


def test_a_models_rows_are_in_page_order(history):
    history.run(items(*"abc"))
    history.run([*items(*"ca"), "fail"])
    assert model_rows(history.engine, history.name) == items(*"cab")
