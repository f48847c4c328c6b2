"""Seeded news sites, each built in its own way, that keep publishing and sometimes fail."""

import gzip
import json
import random
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from html import escape

from sites import Reply, Site, as_json

WORDS = {
    "en": "the council said that a new bridge would open after years of delay and residents who had waited for it were "
    "glad to hear from officials about plans for schools roads parks and the harbour in their growing town this week",
    "de": "der rat sagte dass eine neue brücke nach jahren des wartens öffnen werde und die anwohner freuten sich "
    "über pläne für schulen straßen parks und den hafen in ihrer wachsenden stadt in dieser woche",
}
ABOUT = "".join(f"<p>Since {year} we have told this town what happens in it, without fear, and we intend to go on "
                "doing so for as long as our readers, who own the paper, want to read it.</p>"
                for year in range(1901, 1905))  # fmt: skip


@dataclass
class Story:
    number: int
    title: str
    paragraphs: list
    published: datetime
    sections: list

    @property
    def slug(self):
        return self.title.lower().encode("ascii", "ignore").decode().replace(" ", "-")


def xml(text):
    return Reply(f'<?xml version="1.0" encoding="UTF-8"?>{text}', type="application/xml")


def urlset(entries, root="urlset", entry="url"):
    rows = (f"<{entry}><loc>{escape(url)}</loc>{more}</{entry}>" for url, more in entries)
    spaces = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:news="http://www.google.com/schemas/news"'
    return xml(f"<{root} {spaces}>{''.join(rows)}</{root}>")


class Newsroom:
    """A form says where things are (`path`, `section_path`) and serves its lists and feeds (`other`)."""

    name, language, sections, per_page, pinned = "The Town Crier", "en", ("world", "sport", "culture"), 5, 1
    head = banner = ""
    standing = ("/about-us", "/privacy-policy")
    tag_path, author_path = "/tag/new-bridge-plans", "/author/ann-mary-lee"

    def __init__(self, stories=12, seed=1, years=0):
        self.random, self.stories, self._by_path = random.Random(seed), [], {}
        self._lock, self._clock = threading.RLock(), datetime.now(UTC).replace(microsecond=0)
        self.before_a_page = self.fault_of = lambda visit: None
        self.site = Site({"/*": self._answer, "/robots.txt": lambda _: Reply(self.robots(), type="text/plain")})
        self.origin = self.site.url.rstrip("/")
        self.url = self.site.url
        step = timedelta(days=365 * years / stories) if years else timedelta(minutes=30)
        self._clock -= step * (stories + 1)
        self.publish(stories, step=step)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.site.close()

    def publish(self, count, section=None, step=timedelta(seconds=1)):
        with self._lock:
            for _ in range(count):
                number, self._clock = 1001 + len(self.stories), self._clock + step
                sections = [section or self.sections[number % len(self.sections)]]
                sections += [name for name in self.sections if name not in sections][: number % 5 == 0]
                paragraphs = [f"{self._words(22)}, {self._words(14).lower()}." for _ in range(4)]
                story = Story(number, self._words(6), paragraphs, self._clock, sections)
                self.stories.append(story)
                self._by_path |= dict.fromkeys(self.aliases(story), story)
            return self.stories[len(self.stories) - count :]

    def _words(self, count):
        return " ".join(self.random.choices(WORDS[self.language].split(), k=count)).capitalize()

    def address(self, story):
        return self.origin + self.path(story, story.sections[0])

    def aliases(self, story):
        paths = [self.path(story, section) for section in story.sections]
        return [*paths, *map(self.amp, paths)]

    def amp(self, path):
        return f"{path.rstrip('/')}/amp"

    def story_at(self, visit):
        return self._by_path.get(visit.path)

    def link(self, story, section=None):
        """Now and then the AMP page, or with tracking parameters that differ at every load."""
        path = self.path(story, section or story.sections[0])
        if story.number % 7 == 0 and section:
            return self.amp(path)
        tracking = f"{'&' if '?' in path else '?'}utm_source=site&utm_campaign={len(self.site.visits)}"
        return path + tracking * (story.number % 3 == 0)

    def newest(self, section=None):
        return [story for story in reversed(self.stories) if section in (None, *story.sections)]

    def teasers(self, section, offset):
        """Old stories stay pinned on top of the first page. Also gives whether more follow."""
        stories = self.newest(section)
        shown = stories[offset : offset + self.per_page]
        pinned = [story for story in stories[::-1][: self.pinned] if not offset and story not in shown]
        markup = "".join(
            f'<div class="teaser"><h2><a href="{escape(self.link(story, section))}">{story.title}</a></h2>'
            f'<a href="{self.author_path}">Ann Mary Lee</a> <a href="{self.tag_path}">New bridge plans</a></div>'
            for story in pinned + shown
        )
        return markup, len(stories) > offset + self.per_page

    def page(self, title, main, head="", script=""):
        menu = "".join(f'<a href="{self.section_path(name)}">{name.title()}</a> ' for name in self.sections)
        footer = "".join(f'<a href="{path}">{path.strip("/").title()}</a> ' for path in self.standing)
        return Reply(
            f'<!doctype html><html lang="{self.language}"><head><title>{title} | {self.name}</title>{self.head}{head}'
            f'</head><body><header><a href="/">{self.name}</a><nav>{menu}</nav></header><main>{main}</main>'
            f"<footer>{footer}</footer>{self.banner}{script and f'<script>{script}</script>'}</body></html>"
        )

    def story_page(self, story, visit):
        head = (
            f'<link rel="canonical" href="{escape(self.address(story))}"><meta property="og:type" content="article">'
            f'<meta property="article:published_time" content="{story.published.isoformat()}">'
        )
        # An AMP page is seldom the same to the letter.
        lighter = visit.target.endswith(("/amp", "amp=1"))
        byline = "" if lighter else f'<p class="byline"><a rel="author" href="{self.author_path}">Ann Mary Lee</a></p>'
        body = "".join(f"<p>{text}</p>" for text in story.paragraphs)
        return self.page(story.title, f"<article><h1>{story.title}</h1>{byline}<div>{body}</div></article>", head)

    def robots(self):
        return "User-agent: *\nDisallow: /private/\n"

    def rss(self, count, suffix=""):
        items = (
            f"<item><title>{story.title}</title><link>{escape(self.address(story) + suffix)}</link></item>"
            for story in self.newest()[:count]
        )
        return xml(f'<rss version="2.0"><channel><link>{self.url}</link>{"".join(items)}</channel></rss>')

    def _answer(self, visit):
        with self._lock:
            if (fault := self.fault_of(visit)) == "drop":
                raise ConnectionResetError
            if fault:
                return Reply("<h1>Sorry</h1>", status=fault, headers={"Retry-After": 0})
            if story := self.story_at(visit):
                return self.story_page(story, visit)
            self.before_a_page(visit)
            if visit.target in self.standing:
                return self.page("About us", f"<h1>About us</h1>{ABOUT}")
            if visit.target in (self.tag_path, self.author_path):
                return self.page("Archive", f"<h1>Archive</h1>{self.teasers(None, 0)[0]}")
            return self.other(visit)

    def section_at(self, path):
        """None for the front page, and False where there is no list."""
        return {"/": None, **{self.section_path(name): name for name in self.sections}}.get(path, False)


class Blog(Newsroom):
    """As WordPress builds it: dated URLs, /page/N/, RSS, and an index of gzipped sitemaps."""

    head = (
        '<link rel="alternate" type="application/rss+xml" title="Comments Feed" href="/comments/feed/">'
        '<link rel="alternate" type="application/rss+xml" href="/feed/">'
    )

    def path(self, story, section):
        return f"/{story.published:%Y/%m}/{story.slug}/"

    def section_path(self, name):
        return f"/category/{name}/"

    def robots(self):
        return f"{super().robots()}Sitemap: {self.origin}/maps/index.xml\n"

    def other(self, visit):
        if visit.path == "/feed/":
            return self.rss(6, "?utm_source=rss")
        if visit.path.startswith("/maps/"):
            return self.sitemap(visit.path.removeprefix("/maps/"))
        path, _, number = visit.path.partition("page/")
        if (section := self.section_at(path)) is False:
            return None
        number = int(number.strip("/") or 1)
        teasers, more = self.teasers(section, (number - 1) * self.per_page)
        older = f'<a class="next page-numbers" href="{path}page/{number + 1}/">Older posts</a>' * more
        return teasers and self.page(section or "Home", f'{teasers}<nav class="pagination">{older}</nav>')

    def sitemap(self, name):
        parts = {f"posts-{n // 100 + 1}.xml.gz": self.stories[n : n + 100] for n in range(0, len(self.stories), 100)}

        def changed(story):
            return f"<lastmod>{story.published.isoformat()}</lastmod>"

        if name == "index.xml":
            entries = [(f"{self.origin}/maps/{part}", changed(stories[-1])) for part, stories in parts.items()]
            return urlset([*entries, (f"{self.origin}/maps/tags.xml", "")], "sitemapindex", "sitemap")
        if name not in parts:
            return urlset([(self.origin + self.tag_path, "")])
        plain = urlset((self.address(story), changed(story)) for story in parts[name])
        return Reply(gzip.compress(plain.body.encode()), type="application/gzip")


class Portal(Newsroom):
    """No feed and no sitemap. Everything is in the query string, and lists go by ?offset=."""

    standing = ("/page.php?name=about",)
    tag_path, author_path = "/tag.php?id=17", "/author.php?id=4"

    def path(self, story, section):
        return f"/story.php?id={story.number}" + f"&in={section}" * (section != story.sections[0])

    def amp(self, path):
        return f"{path}&amp=1"

    def story_at(self, visit):
        return self._by_path.get(f"{visit.path}?id={visit.query.get('id')}")

    def section_path(self, name):
        return f"/list.php?section={name}"

    def other(self, visit):
        if visit.path == "/":
            return self.page("Home", self.teasers(None, 0)[0])
        section, offset = visit.query.get("section"), int(visit.query.get("offset", 0))
        if visit.path != "/list.php" or section not in self.sections:
            return None
        teasers, more = self.teasers(section, offset)
        target = f"{self.section_path(section)}&amp;offset={offset + self.per_page}"
        return self.page(section, f"<h1>{section}</h1>{teasers}" + f'<p><a href="{target}">Earlier</a></p>' * more)


class App(Newsroom):
    """Lists are rendered by script, with a button for more. The Atom feed holds only the last three stories."""

    SCRIPT = """let offset = 0; const more = document.querySelector('.more');
    const load = async () => {
        const batch = await (await fetch(`/api/list?${new URLSearchParams({section: %s, offset})}`)).json();
        document.querySelector('#list').insertAdjacentHTML('beforeend', batch.markup);
        offset = batch.next; more.hidden = !batch.more;
    };
    more.onclick = load; load();"""

    def path(self, story, section):
        return f"/{section}/{story.slug}"

    def section_path(self, name):
        return f"/{name}"

    def other(self, visit):
        if visit.path == "/atom.xml":
            entries = (f'<entry><link href="{self.address(story)}"/></entry>' for story in self.newest()[:3])
            return xml(f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>')
        if visit.path == "/api/list":
            offset = int(visit.query["offset"])
            markup, more = self.teasers(visit.query.get("section"), offset)
            return as_json({"markup": markup, "more": more, "next": offset + self.per_page})
        if (section := self.section_at(visit.path)) is False:
            return None
        main = '<div id="list"></div><button class="more" hidden>Load more</button>'
        return self.page(section or "Home", main, script=self.SCRIPT % json.dumps(section or ""))
