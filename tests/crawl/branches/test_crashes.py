import asyncio

import pytest

from pagemodel.crawl.commands.yield_ import Yield
from pagemodel.crawl.engines.dispatcher import Engines
from pagemodel.crawl.secrets import Secret
from pagemodel.errors import UsageError
from pagemodel.store.ledger.sql_ledger import SqlLedger

PASSWORD = "pa\\ss'wörd"
NUMBERS = """
input: [x]
steps:
  - values: {of: [1, 2, 3], as: n}
  - extract: {n: {value: "${n}"}}
"""


@pytest.fixture
def run(crawl):
    return lambda model, *inputs, **options: crawl(model, *inputs, engine="http", **options)


@pytest.fixture
def break_second_record(monkeypatch):
    def install(error):
        emit = Yield.run

        async def run(self, step, cursor):
            if cursor.branch.variables["n"] == "2":
                raise error
            await emit(self, step, cursor)

        monkeypatch.setattr(Yield, "run", run)

    return install


def test_a_bug_in_a_command_fails_its_branch_alone(run, break_second_record, caplog):
    break_second_record(KeyError(PASSWORD))
    model = NUMBERS + "site: {headers: {X-Key: '${secret.KEY}'}}"
    crawled = run(model, secrets=lambda _: Secret(PASSWORD))
    assert crawled.records == [{"n": "1"}, {"n": "3"}]
    assert crawled.faults
    assert 'unexpected error (KeyError: "${secret.KEY}")' in crawled.cause
    assert "Traceback" in caplog.text and "raise error" in caplog.text
    assert "wörd" not in caplog.text


def test_a_bug_outside_any_step_fails_its_branch_alone(run, monkeypatch):
    run_on_an_engine = Engines.run

    async def run_or_break(self, branch):
        if branch.variables["input"] == "bad":
            raise ZeroDivisionError
        return await run_on_an_engine(self, branch)

    monkeypatch.setattr(Engines, "run", run_or_break)
    crawled = run(NUMBERS, "bad", "good")
    assert len(crawled.records) == 3
    assert "ZeroDivisionError" in crawled.cause


@pytest.mark.parametrize("error", [asyncio.CancelledError(), UsageError("no WebDriver is set")])
def test_what_is_no_fault_of_a_branch_ends_the_worker(run, break_second_record, error):
    break_second_record(error)
    with pytest.raises(type(error)):
        run(NUMBERS)


def test_a_lost_ledger_ends_the_worker(run, serve, monkeypatch):
    def seen(self, keys):
        raise ConnectionError("the database is gone")

    monkeypatch.setattr(SqlLedger, "seen", seen)
    with pytest.raises(ConnectionError, match="the database is gone"):
        run("steps: [{goto: {url: '${input}', only_new: true}}]", serve({}))
