"""Has the studio make a robot for publishing software from its address alone, and runs it as the paper goes on."""

import json
from functools import partial

import pytest
from lxml import etree

from apps.outcomes import pagemodel
from apps.publishers import hexo, pelican, wordpress
from databases import History, shared_postgres
from gazette import story
from pagemodel.page import WebDriver
from pagemodel.stack.driver import local_capabilities, local_driver
from pagemodel.store.database import connect
from studios import LightHost, opened_browser, served_studio

PAPERS = {
    "wordpress-2021": partial(wordpress, theme="twentytwentyone"),
    "wordpress-2022": partial(wordpress, theme="twentytwentytwo"),
    "wordpress-2023": partial(wordpress, theme="twentytwentythree"),
    "wordpress-by-name": partial(wordpress, theme="twentytwentytwo", permalinks="/%postname%/"),
    "wordpress-by-number": partial(wordpress, theme="twentytwentyone", permalinks=""),
    **{f"hexo-{theme}": partial(hexo, theme=theme) for theme in ("landscape", "next", "fluid", "butterfly")},
    **{f"pelican-{theme}": partial(pelican, theme=theme) for theme in ("notmyidea", "simple", "reflex")},
}
# The archive fills three pages. Then come a single story, more than a page or a feed holds, and none.
EDITIONS = (range(23), range(23, 24), range(24, 36), range(0))


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with shared_postgres(tmp_path_factory) as url:
        yield url


@pytest.fixture(scope="module")
def studio(postgres, tmp_path_factory):
    engine = connect(postgres)
    with local_driver() as url, served_studio(LightHost(engine, WebDriver(url, local_capabilities()))) as served:
        served.host.reset(tmp_path_factory.mktemp("models"))
        yield served
    engine.dispose()


def make_robot(studio, name, url):
    """By the studio's screen, with nothing typed but the address and a name. Gives the model's file."""
    with opened_browser(studio.host.driver, studio.url) as browser:
        browser.open("/")
        browser.click("New news robot")
        browser.find(".address input").send_keys(url)
        browser.click("Find its articles")
        [outcome] = browser.until(lambda: browser.all(".robot, .problem"), seconds=300)
        assert "Check that these are articles" in outcome.text
        browser.find("[name=name]").clear()
        browser.find("[name=name]").send_keys(name)
        browser.click("Save and run")
        browser.until(lambda: ("trigger", name, None, None) in studio.host.calls)
    file = studio.host.folder / f"{name}.yaml"
    file.write_text(file.read_text() + "site: {rate: 100/s}\n")
    return file


def as_written(story):
    return story.title, story.text, story.section, list(map(str.lower, story.tags)), str(story.written.date())


def as_read(record):
    tags = sorted(map(str.lower, record["tags"]))
    return record["title"], record["text"], record["section"], tags, str(record["published"])[:10]


@pytest.mark.parametrize("name", PAPERS)
def test_a_robot_stores_each_story_once_with_its_section_and_no_furniture(name, tmp_path, postgres, studio):
    history = History(studio.host.engine, name)
    published = []

    def command(*arguments):
        done = pagemodel(tmp_path, *arguments, PAGEMODEL_DATABASE_URL=postgres)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with PAPERS[name](tmp_path) as paper:
        for numbers in EDITIONS:
            stories = list(map(story, numbers))
            if stories:
                paper.publish(stories)
            if not published:
                robot = make_robot(studio, name, paper.url)
            published += stories
            lines = command("run", robot, "--save").splitlines()
            assert sorted(as_read(json.loads(line)) for line in lines) == sorted(map(as_written, stories))

    changes = history.sql("select change from pagemodel.changes where model = :model")
    assert changes == [("added",)] * len(published)
    assert sorted(map(as_read, history.current.values())) == sorted(map(as_written, published))
    feed = etree.fromstring(command("feed", name, "--section", "sport").encode())
    in_the_feed = sorted(title.text for title in feed.iterfind("{*}entry/{*}title"))
    assert in_the_feed == sorted(own.title for own in published if own.section == "Sport")
