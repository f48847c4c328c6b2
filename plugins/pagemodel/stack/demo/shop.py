"""The shop's server: one empty page, its scripts, and the JSON that they render."""

import asyncio
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from aiohttp import web

from pagemodel.stack._ports import LOOPBACK, free_port
from pagemodel.stack.demo._catalogue import CATEGORIES, PRODUCTS, Product

USUAL_PORT = 8765
PAGE_SIZE = 8

_STATIC = Path(__file__).with_name("static")


class Shop:
    """A running shop. `POST /api/clock?minutes=N` does what `advance` does."""

    def __init__(self, port: int, clock: Callable[[], float]) -> None:
        self.url = f"http://{LOOPBACK}:{port}/"
        self._clock = clock
        self._minutes_ahead = 0
        self._products = PRODUCTS

    def advance(self, minutes: int) -> None:
        """Move the shop's clock on, and its prices with it."""
        self._minutes_ahead += minutes

    @contextmanager
    def mostly_empty(self) -> Iterator[None]:
        """List one product of each category, on pages that look sound, as a shop does whose index is rebuilt."""
        self._products = list({product.category: product for product in PRODUCTS}.values())
        try:
            yield
        finally:
            self._products = PRODUCTS

    def now(self) -> float:
        return self._clock() + self._minutes_ahead * 60

    def application(self) -> web.Application:
        application = web.Application()
        application.add_routes(
            [
                web.get("/", self._page),
                web.get("/category/{category}", self._page),
                web.get("/product/{sku}", self._page),
                web.get("/api/shop", self._overview),
                web.get("/api/category/{category}", self._listing),
                web.get("/api/product/{sku}", self._details),
                web.post("/api/clock", self._move_clock),
                web.static("/static", _STATIC),
            ]
        )
        return application

    async def _page(self, request: web.Request) -> web.FileResponse:
        if "category" in request.match_info:
            _category_of(request)
        if "sku" in request.match_info:
            _product_of(request)
        return web.FileResponse(_STATIC / "index.html")

    async def _overview(self, _request: web.Request) -> web.Response:
        favourites = sorted(PRODUCTS, key=lambda product: -product.rating)[:4]
        categories = [{"slug": slug, "name": name} for slug, (name, _) in CATEGORIES.items()]
        return web.json_response({"categories": categories, "favourites": list(map(self._offer, favourites))})

    async def _listing(self, request: web.Request) -> web.Response:
        category = _category_of(request)
        page = _number(request, "page", default=1)
        products = [product for product in self._products if product.category == category]
        pages = math.ceil(len(products) / PAGE_SIZE)
        if not 1 <= page <= pages:
            raise web.HTTPNotFound
        name, motto = CATEGORIES[category]
        offers = list(map(self._offer, products[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]))
        return web.json_response(
            {"name": name, "motto": motto, "total": len(products), "page": page, "pages": pages, "products": offers}
        )

    async def _details(self, request: web.Request) -> web.Response:
        return web.json_response(self._offer(_product_of(request)))

    async def _move_clock(self, request: web.Request) -> web.Response:
        self.advance(_number(request, "minutes", default=1))
        return web.json_response({"minutes_ahead": self._minutes_ahead})

    def _offer(self, product: Product) -> dict[str, object]:
        category_name, _ = CATEGORIES[product.category]
        return {**asdict(product), "category_name": category_name, "cents": product.cents_at(self.now())}


@contextmanager
def demo_shop(port: int = USUAL_PORT, *, clock: Callable[[], float] = time.time) -> Iterator[Shop]:
    """Serve the shop from a thread, on another port if `port` is taken or 0."""
    port = free_port(port)
    shop = Shop(port, clock)
    runner = web.AppRunner(shop.application(), access_log=None, shutdown_timeout=1)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(runner.setup(), loop).result()
        asyncio.run_coroutine_threadsafe(web.TCPSite(runner, LOOPBACK, port).start(), loop).result()
        yield shop
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def _category_of(request: web.Request) -> str:
    category = request.match_info["category"]
    if category not in CATEGORIES:
        raise web.HTTPNotFound
    return category


def _product_of(request: web.Request) -> Product:
    for product in PRODUCTS:
        if product.sku == request.match_info["sku"]:
            return product
    raise web.HTTPNotFound


def _number(request: web.Request, name: str, *, default: int) -> int:
    try:
        return int(request.query.get(name, default))
    except ValueError:
        raise web.HTTPBadRequest(text=f"{name} must be a whole number") from None
