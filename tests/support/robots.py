"""Runs news robots as `pagemodel run --save` does, in this process, and checks what they deliver."""

import json
import os
import re
import sys
import uuid
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from signal import SIGTERM, getsignal, signal
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from newsroom_weather import Weather
from newsrooms import App, Portal
from pagemodel.cli import main
from pagemodel.suggest.news import visitor
from repository import REPOSITORY

MODELS = REPOSITORY / "models"


@pytest.fixture
def robot(tmp_path, monkeypatch, postgres, database, webdriver):
    for name in [name for name in os.environ if name.startswith("PAGEMODEL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PAGEMODEL_DATABASE_URL", postgres)
    monkeypatch.setenv("PAGEMODEL_WEBDRIVER_URL", webdriver.url)
    return Robot(tmp_path / f"m{uuid.uuid4().hex[:12]}.yaml", database, monkeypatch)


class Robot:
    def __init__(self, file, database, monkeypatch):
        self.file = file
        self.printed = Counter()
        self._database = database
        self._monkeypatch = monkeypatch

    def command(self, *arguments):
        out, err, usual = StringIO(), StringIO(), getsignal(SIGTERM)
        self._monkeypatch.setattr(sys, "argv", ["pagemodel", *map(str, arguments)])
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
            main()
        signal(SIGTERM, usual)
        return SimpleNamespace(status=ended.value.code or 0, out=out.getvalue(), err=err.getvalue())

    def ship(self, pattern, newsroom, top="engine: http\nretries: 0"):
        """A shipped model, with only the edits that its comments ask for."""
        text = (MODELS / f"news_{pattern}.yaml").read_text()
        for name in newsroom.sections:
            text = text.replace(
                f"http://127.0.0.1:8313/category/{name}/", newsroom.origin + newsroom.section_path(name)
            )
        offset, more = [*re.findall(r"#   (\{.+)", text), "", ""][:2]
        edits = {Portal: (r"/story\.php", offset.replace("step: 20", "step: 5")), App: (r"/\w+/[^/]+-", more)}
        if edit := edits.get(type(newsroom)):
            text = text.replace(r"/\d{4}/\d\d/[^/]+", edit[0])
            text = re.sub(r"(?<=paginate: ).+", edit[1], text)
        self.file.write_text(f"{text}site: {{rate: 1000/s}}\n{top}\n")

    def suggest(self, url):
        """The model stays as it is written, but for its rate. Gives what the command said."""
        self._monkeypatch.setattr(visitor, "RATE", "1000/s")
        result = self.command("suggest", "--news", url, "--output", self.file)
        assert result.status == 0, result.err
        self.file.write_text(self.file.read_text() + "site: {rate: 1000/s}\n")
        return result.err

    def check_suggestion(self, newsroom, *flags):
        said = self.suggest(newsroom.url)
        assert sum(story.title in said and newsroom.address(story) in said for story in newsroom.stories) == 5
        newsroom.site.visits.clear()
        assert self.run(*flags) == sorted(map(newsroom.address, newsroom.stories))
        news = newsroom.publish(11, newsroom.sections[1])  # more than a feed or two pages hold
        assert self.run(*flags) == sorted(map(newsroom.address, news))
        self.check_delivered_once(newsroom)
        avoided = {newsroom.tag_path, newsroom.author_path, *newsroom.standing}
        assert not avoided & {visit.target for visit in newsroom.site.visits}

    def run(self, *flags, status=0):
        """Gives the URLs that the run delivered."""
        self.last = self.command("run", self.file, "--save", *flags)
        assert self.last.status == status if status is not None else self.last.status < 2, self.last.err
        urls = [json.loads(line)["url"] for line in self.last.out.splitlines()]
        self.printed.update(urls)
        return sorted(urls)

    def check_delivered_once(self, newsroom):
        query = sa.text("SELECT change, key, after FROM pagemodel.changes WHERE model = :model")
        with self._database.connect() as connection:
            changes = connection.execute(query, {"model": self.file.stem}).all()
        stories = {newsroom.address(story): story for story in newsroom.stories}
        assert sorted((change, key) for change, key, _ in changes) == [("added", url) for url in sorted(stories)]
        assert self.printed == dict.fromkeys(stories, 1)
        for _, url, record in changes:
            assert record["title"] == stories[url].title
            assert record["text"].removeprefix(record["title"]).split() == " ".join(stories[url].paragraphs).split()

    def soak(self, newsroom, pattern, runs, seed=1):
        """The last run meets a site that neither publishes nor fails, and so must bring what is still owed."""
        weather, red = Weather(newsroom, seed, most=3 * newsroom.per_page if pattern == "paged" else 12), 0
        if pattern == "sections":
            newsroom.per_page = 80  # this pattern reads first pages only, which have to outlast an outage
        for number in range(runs):
            weather.change(calm=number == runs - 1)
            faults = weather.faults
            self.run(status=None)
            assert self.last.status == 0 or weather.faults > faults, self.last.err
            red += self.last.status
        self.check_delivered_once(newsroom)
        return SimpleNamespace(articles=len(newsroom.stories), red=red, faults=weather.faults, bursts=weather.bursts)
