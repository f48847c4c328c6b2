"""`pagemodel suggest --news`: the model that it writes is run as it is, but for its rate."""

import pytest

from newsrooms import App, Blog, Portal, Wire, Zeitung
from pagemodel.suggest.news import _visitor


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(_visitor, "RATE", "1000/s")


def suggest(robot, url):
    result = robot.command("suggest", "--news", url, "--output", robot.file)
    assert result.status == 0, result.err
    robot.file.write_text(robot.file.read_text() + "site: {rate: 1000/s}\n")
    return result.err


@pytest.mark.parametrize("form", [Blog, Portal, App, Zeitung, Wire])
def test_the_robot_gives_the_articles_and_later_only_the_new_ones(robot, form):
    with form(stories=18) as newsroom:
        said = suggest(robot, newsroom.url)
        assert sum(story.title in said and newsroom.address(story) in said for story in newsroom.stories) == 5
        newsroom.site.visits.clear()
        flags = ("--engine", "http") if form not in (App, Zeitung) else ()
        assert len(robot.run(*flags)) == 18
        news = newsroom.publish(12, newsroom.sections[1])  # more than a feed or two pages hold
        assert robot.run(*flags) == sorted(map(newsroom.address, news)), robot.last.err
        robot.check_delivered_once(newsroom)
        avoided = {newsroom.tag_path, newsroom.author_path, *newsroom.standing}
        assert not avoided & {visit.target for visit in newsroom.site.visits}
