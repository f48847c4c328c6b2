"""Generates a site, its model, and the same site after a redesign, with the records that are true of each."""

import copy
import math
import random
import string
from collections.abc import Callable

from site_templates import KINDS, Record, Tag, link, new_item, tag

PER_PAGE = 8
RESTYLINGS = ("renamed", "hashed", "modules", "utility")  # of class names; a redesign has one at most
REBUILDINGS = ("wrapped", "retagged", "reordered", "former", "related")
NEUTRAL = "box cell unit part line info meta detail entry text value label block slot piece note tile pane".split()  # noqa: SIM905
UTILITIES = ("mt-2", "px-4", "flex", "text-sm", "font-bold", "text-gray-500", "rounded", "gap-2", "w-full")
LISTS = ("results", "reviews", "tags", "pager", "row", "menu", "")  # the classes of elements whose order matters
OTHER_TAGS = {
    "span": ("div", "em", "strong"),
    "p": ("div",),
    "h1": ("h2", "div"),
    "h2": ("h3", "div"),
    "h3": ("h2", "h4"),
    "b": ("span",),
    "article": ("div", "section"),
    "section": ("div", "article"),
    "div": ("section",),
}


def choose_changes(rng: random.Random) -> set[str]:
    changes = {"retagged", "wrapped"}
    if rng.random() < 0.85:
        changes = {rng.choice(RESTYLINGS)}
    return changes | {change for change in REBUILDINGS if rng.random() < 0.5}


def moved_on(rng: random.Random, before: list[Record]) -> list[Record]:
    """The items some time later: a few are gone, a few are new, and some have another price or stock."""
    after = [copy.deepcopy(item) for item in before if rng.random() > 0.12]
    moving = rng.choice((0, 0.2, 0.4))
    for item in after:
        if rng.random() < moving:
            item["former"] = item["price"]
            item["price"] -= rng.randrange(1, 15)
        elif rng.random() < 0.2:
            item["former"] = item["price"] + rng.randrange(5, 50)
        if rng.random() < moving / 2:
            item["stock"] = rng.randrange(1, 9)
    for n in range(rng.randrange(4)):
        after.insert(rng.randrange(len(after)), new_item(rng, 50 + n))
    return after


def pager(page: int, count: int) -> Tag:
    links = [tag("a.page", n, href=f"/list/{n}") for n in range(1, count + 1)]
    if page > 1:
        links.insert(0, tag("a.previous", "Previous", href=f"/list/{page - 1}"))
    if page < count:
        links.append(tag("a.next", "Next", href=f"/list/{page + 1}"))
    return tag("div.pager", *links)


class Redesign:
    """All that a seed decides. `after` picks the redesigned site, whose items and values have moved on too."""

    def __init__(self, seed: int) -> None:
        rng = random.Random(seed)
        self.seed = seed
        self.name = list(KINDS)[seed % len(KINDS)]
        self.kind = KINDS[self.name]
        self.changes = choose_changes(rng)
        before = [new_item(rng, n) for n in range(rng.randrange(18, 24))]
        self.items = {False: before, True: moved_on(rng, before)}
        self.removed: str | None = None  # a field that the site no longer shows
        if rng.random() < 0.2:
            held = {part.holds for part in (self.kind.detail or self.kind.card)(before[0]).walk()}
            self.removed = rng.choice(sorted(held & self.kind.fields.keys()))

    def model(self, url: str) -> Record:
        start = url if self.name == "news" else f"{url}list/1"
        steps = copy.deepcopy([{"goto": start}, *self.kind.opening, {"extract": self.kind.fields}])
        checks = {}
        if "badge" in self.kind.fields:
            checks["min_fill"] = {"badge": "10%"}
        return {"engine": "http", "retries": 0, "site": {"rate": "1000/s"}, "checks": checks, "steps": steps}

    def records(self, url: str, *, after: bool) -> list[Record]:
        def whole(item: Record) -> Record:
            return item | {"link": f"{url}item/{item['id']}", "photo": f"{url}photos/{item['id']}.jpg"}

        return [{name: whole(item)[name] for name in self.kind.fields} for item in self.items[after]]

    def pages(self, *, after: bool) -> dict[str, str]:
        items = self.items[after]
        count = math.ceil(len(items) / PER_PAGE)
        bodies = {"/": tag("div.welcome", tag("h1", "Welcome"), tag("a.archive", "All stories", href="/list/1"))}
        for page in range(1, count + 1):
            shown = items[(page - 1) * PER_PAGE : page * PER_PAGE]
            cards = tag(self.kind.holder, *(self._piece(self.kind.card, item, after) for item in shown))
            bodies[f"/list/{page}"] = tag("div.listing", tag("h1", "Results"), cards, pager(page, count))
        if self.kind.detail:
            bodies |= {link(item): self._piece(self.kind.detail, item, after) for item in items}
        return {path: self._page(path, body, after) for path, body in bodies.items()}

    def _rng(self, *about: object) -> random.Random:
        """A redesign is a template's: what it decides about one part holds on every page."""
        return random.Random(repr((self.seed, *about)))

    def _piece(self, template: Callable[[Record], Tag], item: Record, after: bool) -> Tag:
        piece = template(item)
        if not after:
            return piece
        for part in piece.walk():
            part.inside = [c for c in part.inside if not (isinstance(c, Tag) and c.holds == self.removed)]
        if "former" in self.changes and "former" in item:
            for part in list(piece.walk()):
                self._add_former_price(part, item["former"])
        return piece

    def _add_former_price(self, part: Tag, amount: int) -> None:
        for position, child in enumerate(list(part.inside)):
            if isinstance(child, Tag) and child.holds == "price":
                rng = self._rng("former")
                spelled = rng.choice(("del.price", "s.former", "span.former", f"{child.name}.price former"))
                part.inside.insert(position + rng.randrange(2), tag(spelled, f"${amount}"))

    def _page(self, path: str, body: Tag, after: bool) -> str:
        menu = tag("ul.menu", *(tag("li", tag("a", name, href=f"/{name.lower()}")) for name in ("About", "Help")))
        main = tag("main.content", body)
        if after and "related" in self.changes and path != "/":
            main.inside.insert(self._rng("related").randrange(2), self._related(path))
        page = copy.deepcopy(tag("body", tag("header.top", menu), main, tag("footer.bottom", "Delivery from $5")))
        if after:
            self._redesign(page)
        return f'<!doctype html><html lang="en"><head><title>Site</title></head>{page}</html>'

    def _related(self, path: str) -> Tag:
        cards = [self._piece(self.kind.card, item, after=True) for item in self._rng(path).sample(self.items[True], 3)]
        return tag("div.related", tag("h4", "You may also like"), tag(self.kind.holder.split(".")[0], *cards))

    def _redesign(self, page: Tag) -> None:
        for part in list(page.walk()):
            if "reordered" in self.changes:
                self._reorder(part)
            if "wrapped" in self.changes:
                self._wrap(part)
            if "retagged" in self.changes:
                self._retag(part)
        for part in page.walk():
            part.css = " ".join(map(self._restyle, part.css.split()))

    def _reorder(self, part: Tag) -> None:
        has_text = len(part.children) < len(part.inside)
        if not (has_text or part.css in LISTS or part.name == "main"):
            part.inside = [*sorted(part.children, key=lambda child: self._rng("order", child.css).random())]

    def _wrap(self, part: Tag) -> None:
        if part.name not in ("div", "section", "article", "main", "li", "td"):
            return
        for position, child in enumerate(part.inside):
            if isinstance(child, Tag) and child.name not in ("dt", "dd"):
                rng = self._rng("wrap", child.css)
                if rng.random() < 0.4:
                    part.inside[position] = tag(rng.choice(("div", "div.wrap", "div.inner")), child)

    def _retag(self, part: Tag) -> None:
        rng = self._rng("tag", part.name, part.css)
        if part.name not in OTHER_TAGS or rng.random() >= 0.6:
            return
        if part.css in ("maker", "day"):  # these may stand in a <p>, which a block would end
            part.name = "em"
        else:
            part.name = rng.choice(OTHER_TAGS[part.name])

    def _restyle(self, name: str) -> str:
        rng = self._rng("class", name)
        noise = "".join(rng.choices(string.ascii_lowercase + string.digits * 2, k=6))
        if rng.random() < 0.15:
            return name
        if "renamed" in self.changes:
            return rng.choice((f"c-{name}", f"{rng.choice(NEUTRAL)}-{rng.choice(NEUTRAL)}", f"{name}__main"))
        if "hashed" in self.changes:
            return f"css-{noise}"
        if "modules" in self.changes:
            return f"Page_{name.replace('-', '')}__{noise[:5]}"
        if "utility" in self.changes:
            return " ".join(rng.sample(UTILITIES, 3))
        return name
