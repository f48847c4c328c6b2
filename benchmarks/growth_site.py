"""The site of the growth check. Each list is at /KIND/SIZE, and its items are the numbers below that size."""

from aiohttp import web

PER_PAGE = 5
PER_BATCH = 20
ROW_HEIGHT = 30

_HELPERS = """
const main = document.querySelector('main'), size = location.pathname.split('/')[2];
const get = async (path) => (await fetch(path)).json();
const batch = (page, count) => get(`/api/${size}?page=${page}&count=${count}`);
const row = ({ n }) => `<li><a href="/item/${n}">Item <b>${n}</b></a></li>`;
"""
_GROWS = f"""
let page = 0, more = true, busy = false;
const load = async () => {{
    if (busy || !more) return;
    busy = true;
    const answer = await batch(++page, {PER_BATCH});
    main.querySelector('ul').insertAdjacentHTML('beforeend', answer.items.map(row).join(''));
    more = answer.more;
    busy = false;
    if (!more) main.querySelector('button')?.remove();
}};
await load();
"""
_BY_BUTTON = "main.querySelector('button').onclick = load;"
_BY_SCROLLING = """
onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 200 && load();
while (more && document.body.scrollHeight <= innerHeight + 200) await load();
"""
# One URL and no history entries. An item is a link, or else a button whose page has a Back button of its own.
_APP = f"""
let page = 1;
const button = ({{ n }}) => `<li><button class="open" value="${{n}}">Item <b>${{n}}</b></button></li>`;
const list = async () => {{
    const {{ items, more }} = await batch(page, {PER_PAGE});
    const rows = items.map(location.search ? button : row).join('');
    main.innerHTML = `<ul>${{rows}}</ul>` + (more ? '<button class="next">Next</button>' : '');
}};
const open = async (number) => {{
    const {{ n }} = await get(`/api/item/${{number}}`);
    main.innerHTML = `<h1>Item <b>${{n}}</b></h1><button class="back">Back</button>`;
}};
main.onclick = ({{ target }}) => {{
    const control = target.closest('button');
    if (control?.matches('.open')) open(control.value);
    if (control?.matches('.next')) page++;
    if (control?.matches('.next, .back')) list();
}};
await list();
"""


def _page(main, script=""):
    head = f'<meta charset="utf-8"><title>Items</title><style>li {{ height: {ROW_HEIGHT}px }}</style>'
    if script:
        main += f'<script type="module">{_HELPERS}{script}</script>'
    return web.Response(text=f'<!doctype html><html lang="en">{head}<main>{main}</main>', content_type="text/html")


def _list(numbers):
    rows = "".join(f'<li><a href="/item/{n}">Item <b>{n}</b></a></li>' for n in numbers)
    return f"<ul>{rows}</ul>"


def _on_page(size, page, count):
    """Gives its numbers, and whether a page follows."""
    end = page * count
    return range(end - count, min(end, size)), end < size


def _item(n, query):
    return _page(f"<h1>Item <b>{n}</b></h1>")


def _whole(size, query):
    return _page(_list(range(size)))


def _table(size, query):
    rows = "".join(f"<tr><td>{n}</td><td>Item {n}</td></tr>" for n in range(size))
    return _page(f"<table><tr><th>n</th><th>name</th></tr>{rows}</table>")


def _csv(size, query):
    return web.Response(text="n,name\n" + "".join(f"{n},Item {n}\n" for n in range(size)), content_type="text/csv")


def _sitemap(size, query):
    urls = "".join(f"<url><loc>/item/{n}</loc></url>" for n in range(size))
    text = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'
    return web.Response(text=text, content_type="application/xml")


def _tree(size, query):
    """Each page links to ten new ones, and to the first ten."""
    n = int(query.get("n", 0))
    linked = [*range(10), *range(10 * n + 1, 10 * n + 11)]
    links = "".join(f'<a href="?n={other}">Page</a> ' for other in linked if other < size)
    return _page(f"<h1>Item <b>{n}</b></h1>{links}")


def _stories(size, query):
    story = "<article><h2>Story {0}</h2><p>The bridge opens again on day {0}, after a year of repairs.</p></article>"
    return _page("".join(map(story.format, range(size))))


def _pages(size, query):
    page = int(query.get("page", 1))
    numbers, more = _on_page(size, page, PER_PAGE)
    return _page(_list(numbers) + f'<a class="next" href="?page={page + 1}">Next</a>' * more)


def _api(size, query):
    page = int(query.get("page", 1))
    numbers, more = _on_page(size, page, int(query.get("count", PER_PAGE)))
    answer = {"items": [{"n": n} for n in numbers], "more": more, "next": page + 1 if more else None}
    return web.json_response(answer)


_KINDS = {
    "item": _item,
    "list": _whole,
    "table": _table,
    "csv": _csv,
    "sitemap": _sitemap,
    "tree": _tree,
    "stories": _stories,
    "pages": _pages,
    "api": _api,
    "api/item": lambda n, query: web.json_response({"n": n}),
    "more": lambda size, query: _page("<ul></ul><button>More</button>", _GROWS + _BY_BUTTON),
    "scroll": lambda size, query: _page("<ul></ul>", _GROWS + _BY_SCROLLING),
    "app": lambda size, query: _page("", _APP),
}


class Site:
    """The site on loopback, in the running event loop. It answers at once, and counts its requests."""

    def __init__(self):
        self.requests = 0
        self._runner = web.ServerRunner(web.Server(self._answer, access_log=None))

    async def __aenter__(self):
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _answer(self, request):
        self.requests += 1
        kind, _, size = request.path[1:].rpartition("/")
        if kind not in _KINDS:
            return web.Response(status=404)
        return _KINDS[kind](int(size), request.query)
