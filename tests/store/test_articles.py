"""What only a whole run, or the runs before it, can tell of an article."""

import json
from dataclasses import replace

import pytest
from lxml import etree

from gazette import ADVERT, PLEA, page_of, story
from pagemodel.store.delivery.feeds import atom_feed
from pagemodel.store.delivery.news import News
from pagemodel.store.delivery.topics import Interest
from pagemodel.store.judging.report import Report
from pagemodel.store.judging.verdict import Verdict
from pagemodel.store.ledger import articles
from pagemodel.store.ledger.runs import plan_of, read_run
from sites import links

BOX = "Get the stories that matter in your inbox every morning, with our free newsletter."


class Paper:
    """Its front page lists the `shown` stories, and a section's page those of them that are in `filed`."""

    def __init__(self, serve, crawl, history):
        self.stories = {number: story(number) for number in range(40)}
        self.shown = []
        self.filed = []
        self.furniture = ""
        self.site = serve({"/": self._front, "/sport/": self._sport, "/2026/03/*": self._story})
        self._crawl = crawl
        self._history = history

    def _front(self, _):
        return _links(self.shown)

    def _sport(self, _):
        return f"<h1>Sport</h1>{_links(self.filed)}"

    def _story(self, visit):
        return page_of(self.stories[int(visit.path.rpartition("-")[2])], self.furniture)

    def run(self, shown, top="key: url", follow="", steps="article: "):
        self.shown = shown
        model = f"""
            {top}
            keep: all
            steps: [goto: "${{input}}", follow: {{css: a, optional: true, {follow}}}, {steps}]
        """
        lists = (self.site.url, f"{self.site.url}sport/")
        return self._crawl(model, *lists, engine="http", history=self._history)

    def texts(self, numbers):
        return [self.stories[number].text for number in numbers]

    def changed(self):
        query = "select key from pagemodel.changes where model = :model and change <> 'added'"
        return self._history.sql(query)


def _links(numbers):
    return "".join(f'<a href="/2026/03/story-{number}">Story</a>' for number in numbers)


@pytest.fixture
def paper(serve, crawl, history):
    return Paper(serve, crawl, history)


def test_a_run_that_saves_nothing_drops_the_furniture_and_says_so(serve, crawl, cli, tmp_path):
    paper = Paper(serve, crawl, None)
    paper.shown = range(14)
    model = f"engine: http\nsite: {{rate: 1000/s}}\nsteps: [goto: '{paper.site.url}', follow: a, article: ]"
    (tmp_path / "paper.yaml").write_text(model)
    done = cli("run", "paper.yaml")
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [record["text"] for record in records] == paper.texts(range(14))
    assert list(records[0]) == ["url", "title", "text", "published", "author", "language"]
    assert "as the site repeats them: “" in done.stderr


def test_the_text_is_known_in_any_field_and_can_be_kept_whole(serve, crawl):
    paper = Paper(serve, crawl, None)
    renamed = paper.run(range(4), top="", steps="article: , extract: {body: {value: '${text}'}}, yield: [body]")
    assert renamed.column("body") == paper.texts(range(4))
    whole = paper.run(range(4), steps="article: {keep_repeats: true}")
    assert all(PLEA in text for text in whole.column("text"))


def test_a_single_new_article_is_judged_by_the_earlier_runs(paper):
    paper.run(range(4), follow="only_new: true")
    assert paper.run(range(5), follow="only_new: true").column("text") == paper.texts([4])


def test_after_an_upgrade_the_stored_records_show_the_furniture(paper, history):
    paper.run(range(4), follow="only_new: true", steps="article: {keep_repeats: true}")
    history.sql("delete from pagemodel.articles where model = :model")
    assert paper.run(range(5), follow="only_new: true").column("text") == paper.texts([4])


@pytest.mark.parametrize(
    ("folder", "marks"), [("news", [True, False]), ("news" * 50, [False, False])], ids=["own", "shared"]
)
def test_a_page_that_an_older_format_skipped_is_known_only_by_a_label_of_its_own(serve, crawl, history, folder, marks):
    paths = [f"/{folder}/{number}/{folder}" for number in range(2)]
    site = serve({"/": links(["/first", paths[0]]), "/first": page_of(story(9)), paths[0]: "<h1>Sport</h1>"})
    model = "key: url\nsteps: [goto: '${input}', follow: a, article: ]"
    crawl(model, site, engine="http", history=history)
    history.sql("update pagemodel.runs set format_version = 3 where model = :model")
    site.routes |= {"/": links(["/first", *paths])} | {path: page_of(story(n)) for n, path in enumerate(paths)}
    crawl(model, site, engine="http", history=history)
    assert [_added(history)[story(number).title] for number in range(2)] == marks


def _behind_two_lists():
    pages = {f"/{number}": page_of(story(number)) for number in range(3)}
    return pages | {"/": links(["/0", "/sport"]), "/sport": links(["/1", "/older"]), "/older": links(["/2"])}


@pytest.mark.parametrize("engine", ["http", "auto"])
def test_a_crawl_goes_on_through_the_pages_that_are_no_articles(serve, crawl, engine):
    crawled = crawl(
        "steps: [goto: '${input}', crawl: {depth: 3}, article: ]", serve(_behind_two_lists()), engine=engine
    )
    assert crawled.column("title") == [story(number).title for number in range(3)]


def test_the_articles_behind_a_page_that_an_older_format_skipped_are_no_news(serve, crawl, history):
    site = serve(_behind_two_lists() | {"/": links(["/0", "/sport", "/dead"]), "/3": page_of(story(3))})
    model = "key: url\nretries: 0\nsteps: [goto: '${input}', crawl: {depth: %d}, article: ]"
    crawl(model % 1, site, engine="http", history=history)  # as far as the older formats came, and red for ever
    history.sql("update pagemodel.runs set format_version = 3 where model = :model")
    site.routes["/"] = links(["/3", "/0", "/sport", "/dead"])
    crawl(model % 3, site, engine="http", history=history)
    assert _added(history) == {story(number).title: number in (1, 2) for number in range(4)}


def test_an_input_that_an_older_format_skipped_is_no_news(serve, crawl, history):
    site = serve({"/0": page_of(story(0)), "/1": "<h1>Sport</h1>", "/2": page_of(story(2))})
    model = "key: url\nsteps: [goto: '${input}', article: ]"
    inputs = [f"{site.url}{number}" for number in range(3)]
    crawl(model, *inputs[:2], engine="http", history=history)
    history.sql("update pagemodel.runs set format_version = 3 where model = :model")
    site.routes["/1"] = page_of(story(1))
    crawl(model, *inputs, engine="http", history=history)
    assert _added(history) == {story(number).title: number == 1 for number in range(3)}


def _added(history):
    """By title, whether it is marked as an upgrade's."""
    query = "select after ->> 'title', upgrade from pagemodel.changes where model = :model and change = 'added'"
    return dict(history.sql(query))


def test_a_long_run_is_judged_in_batches(paper, monkeypatch):
    monkeypatch.setattr(articles, "_AT_ONCE", 6)
    assert paper.run(range(13, 26)).column("text") == paper.texts(range(13, 26))


@pytest.mark.parametrize("top", ["key: url", ""])
def test_an_unchanged_article_stays_as_it_is_whichever_pages_a_run_meets(paper, history, top):
    [first] = paper.run([0], top).column("text")
    assert PLEA in first
    assert paper.run(range(9), top).column("text") == [first, *paper.texts(range(1, 9))]
    assert paper.run([3], top).column("text") == paper.texts([3])
    paper.furniture = f"<p>{BOX}</p>"
    assert paper.run(range(6), top).column("text") == [first, *paper.texts(range(1, 6))]
    assert paper.changed() == []


def test_an_edit_is_a_change_and_brings_no_furniture_back(paper):
    paper.run(range(5))
    paper.stories[1] = replace(paper.stories[1], paragraphs=[*paper.stories[1].paragraphs, "A man has been charged."])
    [text] = paper.run([1]).column("text")
    assert text == paper.stories[1].text
    assert ADVERT not in text
    assert len(paper.changed()) == 1


def test_a_story_under_several_addresses_and_headlines_is_whole(paper):
    for number in range(1, 5):
        paper.stories[number] = replace(paper.stories[0], title=f"The same story for edition {number}")
    shown = [*range(5), 13, 14]
    assert paper.run(shown).column("text") == paper.texts(shown)


@pytest.mark.parametrize("follow", ["", "only_new: true"])
def test_a_list_gives_the_section_though_another_opens_the_story(paper, follow):
    paper.filed = [1]
    steps = "article: {section: true, tags: true}"
    crawled = paper.run([0, 1], follow=follow, steps=steps)
    assert [(record["section"], record["tags"]) for record in crawled.records] == [(None, []), ("Sport", [])]
    paper.filed = [0]
    paper.run([0, 1], follow=follow, steps=steps)
    assert paper.changed() == []


def test_a_section_can_be_followed_where_the_records_have_no_such_field(paper, history):
    paper.filed = [1]
    paper.run([0, 1], top="key: url\n            notify: {webhook: desk, section: sport}")
    with history.engine.connect() as connection:
        feed = etree.fromstring(atom_feed(connection, history.name, Interest("sport")))
    assert [title.text for title in feed.iterfind("{*}entry/{*}title")] == [paper.stories[1].title]
    [(run,)] = history.sql("select id from pagemodel.runs where model = :model")
    with history.engine.connect() as connection:
        plan = plan_of(read_run(connection, run))
    verdict = Verdict("success", "", Report(), published=True)
    news = News(database=history.engine, plan=plan, verdict=verdict, notify=plan.model.notify[0])
    assert [change["after"]["title"] for change in news.changes()] == [paper.stories[1].title]
