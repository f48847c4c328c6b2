"""The benchmark's sites, on loopback: one shop served six ways, and Python's documentation."""

import argparse
import asyncio
import contextlib
import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import react_pages
from aiohttp import web

DELAY = 0.02
PER_PAGE = 50
PER_APP_PAGE = 10
PER_BUTTON_PAGE = 20
DOCS = Path("/usr/share/doc/python3.11/html")
TEXT_FIELDS = ("name", "brand", "sku", "colour", "size", "material", "origin", "summary")

_CACHED = {"Cache-Control": "max-age=3600"}
_MENU = "".join(f'<li class="menu-item"><a href="/about/{n}"><span>Department {n}</span></a></li>' for n in range(40))
_FOOTER = "".join(f"<p>Terms, part {n}: goods are sent within <b>{n + 1}</b> working days.</p>" for n in range(20))
_RENDER = """
const get = async (path) => (await fetch(path)).json(), main = document.querySelector('main');
const product = (p) => Object.entries(p).map(([name, value]) => `<p class="${name}">${value}</p>`).join('');
"""


def product(n):
    return {
        "name": f"Product {n}",
        "brand": f"Brand {n % 37}",
        "sku": f"SKU-{n:06}",
        "colour": ("red", "green", "blue")[n % 3],
        "size": "SML"[n % 3],
        "material": ("oak", "steel")[n % 2],
        "origin": f"Region {n % 11}",
        "summary": f"A dependable product, number {n} of our range.",
        "price": n % 900 + 10.5,
        "stock": n % 50,
    }


def _shown(n):
    return product(n) | {"price": f"${product(n)['price']:.2f}", "stock": f"{n % 50} in stock"}


def _html(text):
    return web.Response(text=text, content_type="text/html")


def _page(main, script="", number=0):
    head = '<meta charset="utf-8"><title>Shop</title>'
    head += '<link rel="stylesheet" href="/site.css"><script src="/site.js"></script>'
    tracking = f'<script>window.layer = {{"page": {number}, "title": "Page {number}"}};</script>'
    code = f'<script type="module">{_RENDER}{script}</script>' if script else ""
    body = f'<nav><img src="/logo.svg" alt=""><ul>{_MENU}</ul></nav><main>{main}</main><footer>{_FOOTER}</footer>'
    return _html(f'<!doctype html><html lang="en"><head>{head}{tracking}</head><body>{body}{code}')


def _listing(request, per_page):
    """Gives the page's number, its items, and whether one follows. A category is a range of items."""
    first, end, page = (int(request.match_info[name]) for name in ("first", "end", "page"))
    start = first + page * per_page
    return page, range(start, min(start + per_page, end)), start + per_page < end


async def _static_list(request):
    page, items, more = _listing(request, PER_PAGE)
    cards = "".join(f'<div class="card"><a class="item" href="/static/item/{n}">Product {n}</a></div>' for n in items)
    return _page(cards + f'<a class="next" href="{page + 1}">Next</a>' * more, number=page)


async def _static_item(request):
    n = int(request.match_info["n"])
    return _page("".join(f'<p class="{name}">{value}</p>' for name, value in _shown(n).items()), number=n)


async def _categories(request):
    """Of ten categories, the first holds 90% of the items."""
    count = int(request.match_info["count"])
    edges = [0, *(count * 9 // 10 + count * n // 90 for n in range(9)), count]
    return _page("".join(f'<a class="category" href="/static/list/{a}/{b}/0">Category</a>' for a, b in pairwise(edges)))


async def _script_list(request):
    script = """const { page, items, more } = await get(location.pathname.replace('/script/list', '/api/50'));
    main.innerHTML = items
        .map((n) => `<div class="card"><a class="item" href="/script/item/${n}">Product ${n}</a></div>`).join('')
        + (more ? `<a class="next" href="${page + 1}">Next</a>` : '');"""
    return _page("", script)


async def _script_item(request):
    return _page("", "main.innerHTML = product(await get(location.pathname.replace('/script', '/api')));")


def _one_url_app(request, per_page, way_back):
    """`way_back` is a script that defines `open(number)` to show an item, and sees to it that `list()` follows."""
    script = f"""let page = 0;
    const list = async () => {{
        const {{ items, more }} = await get(`/api/{per_page}/0/{request.match_info["count"]}/${{page}}`);
        main.innerHTML = items.map((n) => `<button class="item" value="${{n}}">Product ${{n}}</button>`).join('')
            + (more ? '<button class="next">Next</button>' : '') }};
    {way_back}
    main.onclick = async ({{ target }}) => {{
        if (target.matches('.next')) {{ page++; await list() }}
        if (target.matches('.item')) await open(target.value) }};
    await list();"""
    return _page("", script)


async def _app_with_history(request):
    way_back = """onpopstate = list;
    const open = async (n) => { history.pushState(1, ''); main.innerHTML = product(await get('/api/item/' + n)) };"""
    return _one_url_app(request, PER_APP_PAGE, way_back)


async def _app_with_button(request):
    way_back = """const open = async (n) => {
        main.innerHTML = product(await get('/api/item/' + n)) + '<button class="back">Back</button>';
        main.querySelector('.back').onclick = list };"""
    return _one_url_app(request, PER_BUTTON_PAGE, way_back)


async def _hydrated_list(request):
    return _html(react_pages.list_page(*_listing(request, PER_PAGE)))


async def _hydrated_item(request):
    n = int(request.match_info["n"])
    return _html(react_pages.item_page(n, _shown(n)))


async def _react_page(request):
    return _html(react_pages.empty_page())


async def _react_bundle(request):
    file = react_pages.BUILT / request.match_info["name"]
    return web.FileResponse(file, headers=_CACHED)


async def _api_list(request):
    page, items, more = _listing(request, int(request.match_info["size"]))
    return web.json_response({"page": page, "items": list(items), "more": more})


async def _api_item(request):
    return web.json_response(_shown(int(request.match_info["n"])))


def _asset(text, kind):
    async def send(request):
        return web.Response(text=text, content_type=kind, headers=_CACHED)

    return send


def application():
    requests = []

    @web.middleware
    async def slowly(request, handler):
        if request.path == "/requests":
            times, requests[:] = list(requests), []
            return web.json_response(times)
        began = asyncio.get_running_loop().time()
        await asyncio.sleep(DELAY)
        requests.append(began)
        return await handler(request)

    app = web.Application(middlewares=[slowly])
    routes = {
        "/static/list/{first}/{end}/{page}": _static_list,
        "/static/item/{n}": _static_item,
        "/static/categories/{count}": _categories,
        "/script/list/{first}/{end}/{page}": _script_list,
        "/script/item/{n}": _script_item,
        "/app/{count}": _app_with_history,
        "/button/{count}": _app_with_button,
        "/hydrated/list/{first}/{end}/{page}": _hydrated_list,
        "/hydrated/item/{n}": _hydrated_item,
        "/react/list/{first}/{end}/{page}": _react_page,
        "/react/item/{n}": _react_page,
        "/react/{name:browser.js|browser.css}": _react_bundle,
        "/api/item/{n}": _api_item,
        "/api/{size}/{first}/{end}/{page}": _api_list,
        "/site.css": _asset("nav li { display: inline-block } .card { padding: 4px }", "text/css"),
        "/site.js": _asset("window.layer = {};", "text/javascript"),
        "/logo.svg": _asset('<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml"),
    }
    app.add_routes(web.get(path, handler) for path, handler in routes.items())
    if DOCS.is_dir():
        app.router.add_static("/docs", DOCS, follow_symlinks=True)
    return app


@contextlib.contextmanager
def serving():
    """Runs the sites in a process of their own, and gives their URL."""
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.terminate()


async def _serve(port):
    runner = web.AppRunner(application(), access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    print(json.dumps(f"http://127.0.0.1:{runner.addresses[0][1]}"), flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    asyncio.run(_serve(parser.parse_args().port))
