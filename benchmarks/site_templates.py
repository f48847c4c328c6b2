"""The kinds of site that the repair benchmark redesigns: their items, their markup and their models."""

import html
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

Record = dict[str, Any]
WORDS = (  # noqa: SIM905
    "amber birch cedar delta ember fjord grove harbor indigo juniper kelp lagoon maple nectar olive pebble quartz "
    "raven sage tundra umber violet willow yarrow zephyr anchor bramble copper dune flint"
).split()


@dataclass
class Tag:
    """An element that can still be rearranged."""

    name: str
    css: str
    inside: list["Tag | str"]
    attributes: dict[str, str] = field(default_factory=dict)
    holds: str = ""  # the field that goes when this tag does

    @property
    def children(self) -> list["Tag"]:
        return [part for part in self.inside if isinstance(part, Tag)]

    def walk(self) -> Iterator["Tag"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def __str__(self) -> str:
        given = self.attributes
        if self.css:
            given = {"class": self.css} | given
        start = f"<{self.name}" + "".join(f' {name}="{html.escape(value)}"' for name, value in given.items()) + ">"
        if self.name == "img":
            return start
        inside = " ".join(str(part) if isinstance(part, Tag) else html.escape(part) for part in self.inside)
        return f"{start}{inside}</{self.name}>"


def tag(spelled: str, *inside: Any, holds: str = "", **attributes: str) -> Tag:
    name, _, css = spelled.partition(".")
    children = [part if isinstance(part, Tag) else str(part) for part in inside if part is not None]
    return Tag(name, css, children, {key.replace("_", "-"): value for key, value in attributes.items()}, holds)


def new_item(rng: random.Random, number: int) -> Record:
    def words(count: int) -> str:
        return " ".join(rng.sample(WORDS, count))

    return {
        "id": f"{rng.choice('ABCDEF')}-{1000 + number * 7}",
        "name": words(3).title(),
        "maker": f"{rng.choice(WORDS[:9]).title()} Ltd",
        "city": rng.choice(("Oslo", "Lima", "Brno", "Kyoto", "Accra", "Perth")),
        "price": rng.randrange(20, 900),
        "stock": rng.randrange(1, 9),
        "rating": rng.randrange(1, 6),
        "day": f"2026-0{rng.randrange(1, 10)}-{rng.randrange(10, 29)}",
        "summary": f"{words(9).capitalize()}.",
        "badge": f"Save {rng.randrange(5, 40)}%" if rng.random() < 0.6 else None,
        "tags": rng.sample(WORDS, rng.randrange(1, 4)),
        "reviews": [{"author": words(2).title(), "quote": words(5)} for _ in range(rng.randrange(1, 4))],
    }


def link(item: Record) -> str:
    return f"/item/{item['id']}"


def price(item: Record, spelled: str = "span.price") -> Tag:
    return tag(spelled, f"${item['price']}", holds="price")


def badge(item: Record) -> Tag | None:
    if not item["badge"]:
        return None
    return tag("span.badge", item["badge"], holds="badge")


def shop_card(item: Record) -> Tag:
    return tag("li.card", tag("a.card-link", item["name"], href=link(item)), tag("span.from", f"${item['price']}"))


def shop_detail(item: Record) -> Tag:
    reviews = [tag("div.review", tag("b.author", r["author"]), tag("p.quote", r["quote"])) for r in item["reviews"]]
    return tag(
        "div.product",
        tag("h1.title", item["name"]),
        tag("div.buy", price(item), badge(item), tag("span.stock", f"{item['stock']} left", holds="stock")),
        tag("span.rating", f"{item['rating']} stars"),
        tag("p.summary", item["summary"], holds="summary"),
        tag("div.reviews", *reviews),
    )


def job_card(item: Record) -> Tag:
    return tag(
        "div.card",
        tag("h3.title", tag("a.card-link", item["name"], href=link(item))),
        tag("div.facts", tag("span.maker", item["maker"], holds="maker"), tag("span.city", item["city"], holds="city")),
        price(item),
        badge(item),
        tag("ul.tags", *(tag("li.tag", word) for word in item["tags"]), holds="tags"),
    )


def table_row(item: Record) -> Tag:
    cells = [tag(f"td.{name}", item[name], holds=name) for name in ("city", "stock", "rating")]
    return tag("tr.card", tag("td.code", item["id"]), tag("td.title", item["name"]), *cells, tag("td.sum", price(item)))


def listing_detail(item: Record) -> Tag:
    labels = {"maker": "Agent", "city": "Town", "stock": "Rooms", "rating": "Floor", "id": "Reference"}
    rows = [tag("div.row", tag("dt", text), tag(f"dd.{name}", item[name]), holds=name) for name, text in labels.items()]
    picture = tag("img.photo", src=f"/photos/{item['id']}.jpg")
    return tag("section.offer", tag("h2.title", item["name"]), picture, price(item, "p.price"), tag("dl.specs", *rows))


def news_card(item: Record) -> Tag:
    day = tag("span.day", item["day"], holds="day")
    byline = tag("p.byline", tag("span.maker", item["maker"], holds="maker"), day)
    summary = tag("p.summary", item["summary"], holds="summary")
    more = tag("a.card-link", "Read on", href=link(item))
    return tag("article.card", tag("h2.title", item["name"]), byline, summary, more, data_id=item["id"])


def number(css: str) -> Record:
    return {"css": css, "type": "int"}


@dataclass
class Kind:
    """A kind of site, with the steps and fields that read it."""

    holder: str  # of the cards
    card: Callable[[Record], Tag]
    detail: Callable[[Record], Tag] | None
    opening: list[Record]
    fields: Record


BADGE = {"css": ".badge", "optional": True}
REVIEWS = {"css": ".review", "all": True, "fields": {"author": ".author", "quote": "p.quote"}}
PAGER = {"paginate": {"next": "a.next"}}
KINDS = {
    "shop": Kind(
        holder="ul.results",
        card=shop_card,
        detail=shop_detail,
        opening=[PAGER, {"follow": "a.card-link"}],
        fields={"name": "h1.title", "price": number(".price"), "stock": number(".stock"), "summary": "p.summary"}
        | {"badge": BADGE, "reviews": REVIEWS},
    ),
    "jobs": Kind(
        holder="div.results",
        card=job_card,
        detail=None,
        opening=[PAGER, {"each": "div.card"}],
        fields={"name": "h3 a", "maker": ".maker", "city": "span.city", "price": number(".price"), "badge": BADGE}
        | {"tags": {"css": ".tags li", "all": True}},
    ),
    "table": Kind(
        holder="table.results",
        card=table_row,
        detail=None,
        opening=[PAGER, {"each": "tr.card"}],
        fields={"id": ".code", "name": "td:nth-child(2)", "city": "td:nth-child(3)", "stock": number("td:nth-child(4)")}
        | {"rating": number(".rating"), "price": number(".price")},
    ),
    "flats": Kind(
        holder="ul.results",
        card=shop_card,
        detail=listing_detail,
        opening=[PAGER, {"follow": ".card > a"}, {"find": "section.offer"}],
        fields={
            "name": "h2",
            "price": number("p.price"),
            "maker": "dd.maker",
            "city": ".city",
            "stock": number(".stock"),
        }
        | {"rating": {"label": "Floor", "type": "int"}, "photo": {"css": "img.photo", "attr": "src"}},
    ),
    "news": Kind(
        holder="div.results",
        card=news_card,
        detail=None,
        opening=[{"click": "a.archive"}, PAGER, {"each": ".results > article"}],
        fields={"id": {"attr": "data-id"}, "name": "h2.title", "maker": ".byline .maker", "summary": ".summary"}
        | {"day": {"css": ".day", "type": "date"}, "link": {"css": "a.card-link", "attr": "href"}},
    ),
}
