"""The bookshop that the tutorial crawls. It needs only Python, and it can be redesigned while it runs."""

import argparse
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BOOKS_PER_PAGE = 4
STYLE = "body {font: 18px/1.5 sans-serif; max-width: 36em; margin: 2em auto} h2 {font-size: 1em; margin-bottom: 0}"


@dataclass(frozen=True)
class Book:
    """A book on sale. Its `new_price` applies after the redesign."""

    title: str
    author: str
    pages: int
    price: float
    new_price: float | None = None

    @property
    def path(self) -> str:
        return "/books/" + self.title.lower().replace(" ", "-")


@dataclass(frozen=True)
class Design:
    """The class names that differ between the shop's two designs."""

    link: str
    price: str


OLD_DESIGN = Design(link="title", price="price")
NEW_DESIGN = Design(link="book-link", price="amount")
BOOKS = [
    Book("Emma", "Jane Austen", pages=474, price=8.50),
    Book("Dracula", "Bram Stoker", pages=418, price=9.90, new_price=6.90),
    Book("Middlemarch", "George Eliot", pages=880, price=12.75),
    Book("Frankenstein", "Mary Shelley", pages=280, price=7.25),
    Book("Moby Dick", "Herman Melville", pages=635, price=11.40),
    Book("Jane Eyre", "Charlotte Brontë", pages=532, price=8.95),
    Book("Kidnapped", "Robert Louis Stevenson", pages=288, price=6.50),
    Book("Bleak House", "Charles Dickens", pages=928, price=13.20),
    Book("The Time Machine", "H. G. Wells", pages=118, price=5.60),
    Book("Little Women", "Louisa May Alcott", pages=449, price=9.10),
    Book("Walden", "Henry David Thoreau", pages=352, price=7.80),
    Book("The Moonstone", "Wilkie Collins", pages=528, price=10.30),
]
PAGE_COUNT = len(BOOKS) // BOOKS_PER_PAGE


def price_tag(book: Book, design: Design) -> str:
    price = book.price
    if design is NEW_DESIGN and book.new_price:
        price = book.new_price
    return f'<p class="{design.price}">${price:.2f}</p>'


def card(book: Book, design: Design) -> str:
    link = f'<a class="{design.link}" href="{book.path}">{book.title}</a>'
    return f'<article class="book"><h2>{link}</h2>{price_tag(book, design)}</article>'


def list_page(number: int, design: Design) -> str:
    first = (number - 1) * BOOKS_PER_PAGE
    cards = "\n".join(card(book, design) for book in BOOKS[first : first + BOOKS_PER_PAGE])
    pager = ""
    if number < PAGE_COUNT:
        pager = f'<a class="next" href="/page/{number + 1}">Next</a>'
    return f"<h1>All books</h1><p>{len(BOOKS)} results</p><section>{cards}</section><nav>{pager}</nav>"


def book_page(book: Book, design: Design) -> str:
    facts = f"<dl><dt>Author</dt><dd>{book.author}</dd><dt>Pages</dt><dd>{book.pages}</dd></dl>"
    return f"<h1>{book.title}</h1>{price_tag(book, design)}{facts}"


def pages_by_path(design: Design) -> dict[str, str]:
    lists = {f"/page/{number}": list_page(number, design) for number in range(1, PAGE_COUNT + 1)}
    books = {book.path: book_page(book, design) for book in BOOKS}
    return {"/": lists["/page/1"], **lists, **books}


class Shop(BaseHTTPRequestHandler):
    """Serves the pages, and changes their design at `POST /redesign`."""

    pages = pages_by_path(OLD_DESIGN)

    def do_GET(self) -> None:
        if self.path not in Shop.pages:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        head = f'<!doctype html><html lang="en"><title>Practice bookshop</title><style>{STYLE}</style>'
        self.answer("text/html", f"{head}<main>{Shop.pages[self.path]}</main></html>")

    def do_POST(self) -> None:
        if self.path != "/redesign":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        Shop.pages = pages_by_path(NEW_DESIGN)
        self.answer("text/plain", "The shop has its new design.\n")

    def answer(self, media_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8700)
    port = parser.parse_args().port
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Shop)
    except OSError as error:
        parser.error(f"cannot listen on port {port} ({error.strerror}); choose another with --port")
    print(f"The practice shop is at http://127.0.0.1:{server.server_port}/ (Ctrl-C stops it)", flush=True)
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
