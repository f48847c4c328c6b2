"""Two more news sites, unlike those that the patterns are soaked on."""

from newsrooms import Blog, Newsroom
from sites import Site, moved


class Zeitung(Newsroom):
    """German. It redirects to another host name, has its articles at the root, and covers its button with a banner."""

    name, language, sections = "Der Stadtbote", "de", ("politik", "wirtschaft", "aus-der-region")
    standing = ("/wer-wir-sind/", "/allgemeine-geschaefts-bedingungen/")
    tag_path, author_path = "/schlagwort/neue-bruecke/", "/redaktion/anna-maria-lang/"
    banner = (
        "<script>document.write(`"
        '<div id="cookie-hinweis" style="position:fixed;inset:0;background:#fff"><p>Wir verwenden Cookies.</p>'
        '<button class="ja" onclick="this.parentNode.remove()">Alle akzeptieren</button>'
        '<button class="nein" onclick="this.parentNode.remove()">Nur notwendige</button></div>`)</script>'
    )

    def __init__(self, **options):
        super().__init__(**options)
        self.origin = f"http://localhost:{self.site.port}"

    def path(self, story, section):
        return f"/{story.slug}/"

    def amp(self, path):
        return f"{path}?amp=1"

    def section_path(self, name):
        return f"/{name}/"

    def _answer(self, visit):
        return super()._answer(visit) if "localhost" in visit.headers["Host"] else moved(self.origin + visit.target)

    def other(self, visit):
        if (section := self.section_at(visit.path)) is False:
            return None
        number = int(visit.query.get("s", 1))
        teasers, more = self.teasers(section, (number - 1) * self.per_page)
        button = f"<button onclick=\"location.search = 's={number + 1}'\">Weiter</button>" * bool(more and section)
        return self.page(section or "Start", f"{teasers}<div>{button}</div>")


class Wire(Newsroom):
    """Lists have one page. Articles are /a/123.html, the feed is on another host, and the sitemaps are dated."""

    standing = ("/a/about.html", "/help/terms-of-use.html")
    tag_path, author_path = "/t/77.html", "/u/1234.html"

    def __init__(self, **options):
        super().__init__(**options)
        self.feeds = Site({"/crier": lambda _: self.rss(3, "?utm_medium=feed&ref=rss")})
        self.head = f'<link rel="alternate" type="application/rss+xml" href="{self.feeds.url}crier">'

    def __exit__(self, *_):
        self.feeds.close()
        self.site.close()

    def path(self, story, section):
        return f"/a/{story.number}.html"

    def amp(self, path):
        return f"/amp{path}"

    def section_path(self, name):
        return f"/c/{self.sections.index(name) + 1}.html"

    def other(self, visit):
        if visit.path == "/sitemap.xml":
            return Blog.sitemap(self, "index.xml")
        if visit.path.startswith("/maps/"):
            return Blog.sitemap(self, visit.path.removeprefix("/maps/"))
        section = self.section_at(visit.path)
        return section is not False and self.page(section or "Home", self.teasers(section, 0)[0])
