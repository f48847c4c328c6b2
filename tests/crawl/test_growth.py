"""What a run writes and does stays in step with its size, or with its `limit`. It is counted, not timed."""

import gc
import random

import pytest
import sqlalchemy as sa

from databases import database, history, postgres  # noqa: F401
from pagemodel.crawl.branches import _quota, bulk
from pagemodel.crawl.branches.bulk import Trail
from pagemodel.crawl.worker import Worker
from pagemodel.page.document import Document
from pagemodel.store.ledger import rows
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.tables import branches
from sites import as_json, html, links

SITE = "site: {concurrency: 1, rate: 100000/s, robots: false}\n"
ENTRIES = "each: {json: '$.items[*]'}, extract: {n: {json: $}}"
BY_CURSOR = "paginate: {request: {url: '${input}', query: {at: '${cursor}'}}, cursor: {json: $.to}}"
BY_LINK = "goto: '${input}', paginate: {next: {json: $.next}}"


@pytest.fixture
def sealed(monkeypatch):
    """The length of each text that the ledger is given."""
    lengths = []
    close = Seal.close
    monkeypatch.setattr(Seal, "close", lambda seal, text: lengths.append(len(text)) or close(seal, text))
    return lengths


@pytest.fixture
def forgetful(monkeypatch):
    """Each branch goes through the ledger, as it does after a crash or to another worker."""
    monkeypatch.setattr(Worker, "_keeps", lambda worker, branch: False)


def ring(pages):
    """An API whose last page leads back to its third."""

    def page(visit):
        at = int(visit.query.get("at", 0))
        following = at + 1 if at + 1 < pages else 2
        return as_json({"items": [2 * at, 2 * at + 1], "to": following, "next": f"/?at={following}"})

    return {"/": page}


@pytest.mark.parametrize("seed", range(3))
def test_a_trail_holds_what_a_list_would_in_few_parts(seed):
    chance = random.Random(seed)
    trail = Trail()
    texts = []
    for _ in range(300):
        more = [str(len(texts) + n) for n in range(chance.choice([0, 1, 1, 1, 30]))]
        assert "another try" in trail.then(["another try"])
        trail = trail.then(more)
        texts += more
        assert len(trail.parts) <= len(texts).bit_length()
    assert list(trail) == texts
    assert all(text in trail for text in texts)
    assert trail.ends_with(texts[-1])
    assert "another try" not in trail


def test_a_page_of_a_list_does_not_carry_those_before_it(serve, crawl, sealed):
    def written(pages):
        sealed.clear()
        found = crawl(f"{SITE}steps: [{BY_CURSOR}, {ENTRIES}]", serve(ring(pages)), engine="http")
        assert found.column("n") == list(range(2 * pages))
        return sum(sealed)

    assert written(200) < 12 * written(20)


@pytest.mark.parametrize(("pager", "ending"), [(BY_CURSOR, "cursor"), (BY_LINK, "repeat")])
def test_a_repeat_from_far_back_is_noticed_through_the_ledger(serve, crawl, monkeypatch, forgetful, pager, ending):
    monkeypatch.setattr(bulk, "_MOST_RECENT", 2)
    found = crawl(f"{SITE}steps: [{pager}, {ENTRIES}]", serve(ring(15)), engine="http")
    assert found.column("n") == list(range(30))
    assert ending in str(found.report.lists)


def test_siblings_share_a_large_variable_in_the_ledger(serve, crawl, sealed, forgetful):
    words = [f"{n}-{'x' * 500}" for n in range(20)]
    site = serve({"/": as_json(words), "/word": as_json({})})
    steps = "extract: {all: {json: '$[*]', all: true}}, values: {of: '${all}', as: word}, goto: /word"
    found = crawl(f"{SITE}steps: [goto: '${{input}}', {steps}, yield: [word, all]]", site, engine="http")
    assert found.records == [{"word": word, "all": words} for word in words]
    assert sum(length > 10_000 for length in sealed) == 1


def test_pages_are_freed_without_the_collector(serve, crawl):
    def documents():
        return sum(isinstance(one, Document) for one in gc.get_objects())

    def page(visit):
        return f"<li>{visit.number}</li>" + f'<a href="/page/{visit.number + 1}">Next</a>' * (visit.number < 40)

    steps = "goto: '${input}page/0', paginate: {next: a}, each: li, extract: {n: .}"
    gc.disable()
    try:
        before = documents()
        assert len(crawl(f"{SITE}steps: [{steps}]", serve({"/page/*": page}), engine="http").column("n")) == 41
        assert documents() - before < 15
    finally:
        gc.enable()


@pytest.fixture
def small_lists_are_long(monkeypatch):
    monkeypatch.setattr(rows, "FOLD", 4)
    monkeypatch.setattr(_quota, "_ALWAYS_READ", 2)
    monkeypatch.setattr("pagemodel.crawl.worker._BRANCHES_PER_PAGE", 2)


@pytest.mark.parametrize("seed", range(8))
def test_a_limit_gives_the_start_of_the_whole_run(serve, crawl, small_lists_are_long, seed):
    chance = random.Random(seed)
    lists = [[chance.randrange(25) for _ in range(chance.choice([0, 1, 3, 20]))] for _ in range(14)]
    paths = [f"/list/{number}" for number in range(len(lists))]
    site = serve({"/": links(paths), "/list/*": lambda visit: html("".join(map("<li>{}".format, lists[visit.number])))})
    steps = "each: {css: li, optional: true}, extract: {n: .}"
    inputs = [site.url + path[1:] for path in paths]
    if seed % 2:
        steps = f"follow: a, {steps}"
        inputs = [site]
    model = f"{SITE}{chance.choice(['key: [n]', ''])}\nsteps: [goto: '${{input}}', {steps}]"
    whole = crawl(model, *inputs, engine="http").column("n")

    for limit in (chance.randint(1, len(whole)), len(whole) + 1):
        assert crawl(model, *inputs, engine="http", limit=limit).column("n") == whole[:limit]


def test_a_crawl_that_forgets_its_pages_gives_the_same(serve, crawl, monkeypatch):
    chance = random.Random(0)
    linked = [[f"/page/{n}" for n in chance.sample(range(30), 5)] for _ in range(30)]
    site = serve({"/page/*": lambda visit: f"<h1>{visit.number}</h1>{links(linked[visit.number])}"})
    model = f"{SITE}steps: [goto: '${{input}}page/0', crawl: {{depth: 9}}, extract: {{n: h1}}]"
    whole = crawl(model, site, engine="http").column("n")
    monkeypatch.setattr("pagemodel.crawl.worker._MOST_KNOWN", 3)
    assert crawl(model, site, engine="http").column("n") == whole
    assert len(site.visits) == 2 * len(whole)


def test_items_beyond_a_limit_are_counted_and_not_read(serve, crawl):
    site = serve({"/": as_json({"items": list(range(1000))})})
    found = crawl(f"{SITE}steps: [goto: '${{input}}', {ENTRIES}]", site, engine="http", limit=3)
    assert found.column("n") == [0, 1, 2]
    assert found.report.skipped == {"limit": 1000 - 128}
    assert found.report.branches == 1001


def test_inputs_beyond_a_limit_are_counted_and_not_listed(serve, crawl, history):  # noqa: F811
    site = serve({"/item/*": lambda visit: as_json({"items": [visit.number]})})
    inputs = [f"{site.url}item/{n}" for n in range(4000)]
    found = crawl(f"{SITE}steps: [goto: '${{input}}', {ENTRIES}]", *inputs, engine="http", limit=3, history=history)
    assert found.column("n") == [0, 1, 2]
    assert found.report.skipped == {"limit": 4000 - len(site.visits)}
    assert len(site.visits) < 10
    with history.engine.connect() as connection:
        assert connection.scalar(sa.select(sa.func.count()).select_from(branches)) < 1010
