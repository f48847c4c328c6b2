"""A site of which the first release keeps other pages and blocks than this one does.

Its first edition may not change, as that release's runs of it are stored.
"""

from gazette import story
from portals import stories
from sites import Site, links

PORT = 18744
URL = f"http://127.0.0.1:{PORT}"
_HEAD = "site: {concurrency: 1, rate: 50/s}\n"
MODELS = {
    "followed": f"{_HEAD}engine: http\nkey: url\nsteps: [goto: '{URL}/', follow: a, article: ]",
    "crawled": f"{_HEAD}engine: http\nsteps: [goto: '{URL}/', crawl: {{depth: 1, include: ['/\\w+/']}}, article: ]",
    "split": f"{_HEAD}engine: browser\nsteps: [goto: '{URL}/pages', follow: a, blocks: ]",
}
BRIEF = "/news/ferry"  # was skipped
LISTING = "/category/sport/"  # was stored
MASTHEAD = "The Harbour Post"  # was stored
WARES = ("Tide tables", "Harbour map", "Rain cape")  # were dropped
TEASERS = stories(1, 3, 2)
CELLS = stories("cells")  # were stored as one block


def _page(title, body):
    return f'<!doctype html><html lang="en"><title>{title}</title>{body}</html>'


def _post(number, heading="<h1>{}</h1>"):
    told = story(number)
    paragraphs = "".join(f"<p>{paragraph}</p>" for paragraph in told.paragraphs)
    return f"<article>{heading.format(told.title)}<time>{told.written:%d %B %Y}</time>{paragraphs}</article>"


def _under_the_masthead(body):
    motto = "News of the river district, for all who live and work there"
    masthead = f"<div><h1><a href=/>{MASTHEAD}</a></h1><p>{motto}</p></div>"
    return _page(MASTHEAD, f"{masthead}{body}<footer>© 2026 All rights reserved.</footer>")


def _sections(items):
    return "".join(f"<article><h2>{title}</h2><p>{text}</p></article>" for title, text in items)


def edition(articles=range(6), teasers=TEASERS):
    """The site's routes."""
    brief = "<article><h1>Ferry is back</h1><time>5 January 2026</time><p>The ferry runs again.</p></article>"
    posts = "".join(_post(number, f'<h2><a href="/news/{number}">{{}}</a></h2>') for number in range(3))
    ware = "<div class=card><h4><a href=/cart>{}</a></h4><p>$ 49</p><button>Add to cart</button></div>"
    wares = "".join(map(ware.format, WARES))
    cells = "".join(f"<b>{title}</b><br>{text}<br><br>" for title, text in CELLS)
    return {
        "/": links([BRIEF, LISTING, *(f"/news/{number}" for number in articles)]),
        **{f"/news/{number}": _page(story(number).title, _post(number)) for number in articles},
        BRIEF: _page("Ferry is back", brief),
        LISTING: _page("Sport", f"<h1>Sport</h1>{posts}"),
        "/pages": links(["/front", "/shop", "/table"]),
        "/front": _under_the_masthead(f"<main>{_sections(teasers)}</main>"),
        "/shop": _under_the_masthead(f"<div>{wares}{_sections(stories(2, 3, 2))}</div>"),
        "/table": _page("The Daily Bridge", f"<table width=100%><tr><td>{cells}</table>"),
    }


def open_site():
    return Site(edition(), port=PORT)
