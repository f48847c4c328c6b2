"""`pagemodel suggest --news` on more sites than `make test` has time for, and at its real rate."""

import time
from itertools import pairwise

import pytest

from newsrooms import App, Blog, Portal
from newsrooms_unlike import Wire, Zeitung


class ScriptedStories(App):
    def story_page(self, story, visit):
        page = super().story_page(story, visit)
        page.body = page.body.replace("<main>", "<main><script>document.write(`").replace(
            "</main>", "`)</script></main>"
        )
        return page


@pytest.mark.parametrize("form", [Zeitung, Wire, ScriptedStories])
def test_the_robot_gives_the_articles_and_later_only_the_new_ones(robot, form):
    with form(stories=18) as newsroom:
        robot.check_suggestion(newsroom)


@pytest.mark.parametrize("form", [Blog, Wire])
def test_the_first_run_stays_out_of_the_archive(robot, form):
    with form(stories=400, years=8) as newsroom:
        newsroom.per_page = 1 if form is Blog else 5
        robot.suggest(newsroom.url)
        urls = robot.run("--engine", "http")
        assert newsroom.address(newsroom.stories[-1]) in urls
        assert len(urls) < 50


@pytest.mark.parametrize("form", [Blog, Portal, App, Zeitung, Wire])
def test_the_survey_keeps_the_default_rate(cli, form):
    with form(stories=3000, years=6) as newsroom:
        began = time.monotonic()
        result = cli("suggest", "--news", newsroom.url)
        print(f"\n{form.__name__}: {time.monotonic() - began:.0f} s, {len(newsroom.site.visits)} requests")
        assert result.returncode == 0, result.stderr
        stories = [visit.began for visit in newsroom.site.visits if newsroom.story_at(visit)]
        assert min(later - earlier for earlier, later in pairwise(stories)) > 0.3
