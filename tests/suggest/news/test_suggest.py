"""`pagemodel suggest --news`, and the models that it writes."""

import pytest

from newsrooms import App, Blog, Portal
from pagemodel.suggest.news import visitor
from sites import Reply, links


@pytest.mark.parametrize("form", [Blog, Portal, App])
def test_the_robot_gives_the_articles_and_later_only_the_new_ones(robot, form):
    with form(stories=16) as newsroom:
        robot.check_suggestion(newsroom, *(() if form is App else ("--engine", "http")))


def test_a_site_without_articles_gets_a_message_in_a_bounded_number_of_requests(robot, serve, monkeypatch):
    monkeypatch.setattr(visitor, "RATE", "1000/s")
    menu = links(["/private/a", *(f"/aisle{n}/shelf" for n in range(200))])
    rules = Reply("User-agent: *\nDisallow: /private/", type="text/plain")
    site = serve({"/*": f"<nav>{menu}</nav><p>Nothing here</p>", "/robots.txt": rules})
    result = robot.command("suggest", "--news", site.url, "--output", robot.file)
    assert (result.status, robot.file.exists()) == (1, False)
    assert "No articles were found" in result.err
    assert len(site.visits) <= visitor.MOST_PAGES
    assert not site.asked("/private")
