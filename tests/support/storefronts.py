"""Generated shops whose cards are marked up in many ways, and whose list can be reordered and given adverts."""

import random
from typing import NamedTuple

from shops import in_layout

PAGE_SIZE = 8
WOODS = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel", "Ivy", "Juniper", "Larch", "Maple"]
THINGS = ["bench", "stool", "chest", "shelf", "table", "ladder"]
TAGS = ["oiled", "waxed", "painted", "carved", "folding"]
PARTS = ("list", "card", "title", "price", "badge", "old", "tags", "tag", "label")
NAMINGS = {
    "plain": ("products", "product", "title", "price", "discount", "price old", "tags", "tag", "label"),
    "blocks": ("shelf", "tile", *(f"tile__{part}" for part in ("name", "cost", "off", "was", "tags", "tag", "flag"))),
    "modules": tuple(f"Card_{part}__x7Y{n}q" for n, part in enumerate(PARTS)),
    "utilities": (
        *("grid gap-4", "flex flex-col p-4", "text-lg", "font-bold", "bg-red-100 text-xs", "text-gray-400"),
        *("flex gap-2", "rounded px-2", "text-xs uppercase"),
    ),
    "bare": ("results", "", "", "", "badge", "", "", "", ""),
}
# How a sponsored card differs from the others: by a class, by an attribute, or by words in it.
SPONSORINGS = {
    "class": {"extra": "sponsored"},
    "unknown class": {"extra": "boosted"},
    "attribute": {"attribute": 'data-placement="paid"'},
    "words": {"label": "Sponsored"},
    "unknown words": {"label": "Partner offer"},
}
BANNERS = (
    '<{tag} class="banner"><a href="/ad"><img src="/ad.png"></a></{tag}>',
    '<{tag}><a href="/ad">Win a holiday</a> <span>from $1.00</span></{tag}>',
    '<aside><h3><a href="/ad">Cheap loans</a></h3><span>$5.00</span></aside>',
)


class Product(NamedTuple):
    name: str
    price: float
    is_reduced: bool
    tags: list
    is_sponsored: bool = False


class Storefront:
    """`entries` are what the list shows now: products, and the markup of banners."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.naming = chance.choice(list(NAMINGS))
        self.sponsoring = chance.choice([None, *SPONSORINGS])
        self.holder, self.tag = chance.choice([("ul", "li"), ("div", "div"), ("section", "article")])
        self.is_striped = chance.random() < 0.4
        names = chance.sample([f"{wood} {thing}" for wood in WOODS for thing in THINGS], 3 * PAGE_SIZE - 4)
        self.products = [self._product(name) for name in names]
        self.entries = list(self.products)
        if self.sponsoring:
            self.entries.insert(chance.randrange(PAGE_SIZE), self._product("Paid lamp", is_sponsored=True))

    def __repr__(self):
        return f"Storefront({self.naming}, {self.sponsoring}, {self.tag})"

    def _product(self, name, is_sponsored=False):
        chance = self.chance
        tags = chance.sample(TAGS, chance.randint(1, 3))
        return Product(name, chance.randrange(10, 900) + 0.5, chance.random() < 0.25, tags, is_sponsored)

    def shuffle(self):
        self.chance.shuffle(self.entries)

    def add_adverts(self):
        """A banner of each kind, and more sponsored cards if the shop has had one."""
        adverts = [banner.format(tag=self.tag) for banner in BANNERS]
        if self.sponsoring:
            adverts += [self._product(f"Paid {thing}", is_sponsored=True) for thing in THINGS[:2]]
        for advert in adverts:
            self.entries.insert(self.chance.randrange(len(self.entries)), advert)

    @property
    def records(self):
        """As values, in the order of the list."""
        return [[one.name, one.price, one.tags] for one in self.entries if one in self.products]

    def page(self, visit):
        number = int(visit.query.get("page", 1))
        entries = self.entries[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        cards = "".join(entry if isinstance(entry, str) else self._card(entry, n) for n, entry in enumerate(entries))
        onward = f'<a href="/?page={number + 1}">Next</a>' if number * PAGE_SIZE < len(self.entries) else ""
        listed = self._element(self.holder, "list", cards)
        return in_layout(f'<h1>Furniture</h1>{listed}<nav class="pager">{onward}</nav>', "Furniture")

    def _element(self, tag, part, content, more_classes="", attribute=""):
        names = f"{NAMINGS[self.naming][PARTS.index(part)]} {more_classes}".strip()
        named = f'class="{names}"' if names else ""
        return f"<{tag} {named} {attribute}>{content}</{tag}>"

    def _card(self, product, position):
        signs = SPONSORINGS[self.sponsoring] if product.is_sponsored else {}
        parts = [self._element("h3", "title", f'<a href="/p/{product.name.replace(" ", "-")}">{product.name}</a>')]
        if "label" in signs:
            parts.insert(0, self._element("small", "label", signs["label"]))
        if product.is_reduced:
            parts += [self._element("span", "badge", "−15%"), self._element("del", "old", f"${product.price + 7:.2f}")]
        parts.append(self._element("span", "price", f"${product.price:.2f}"))
        parts.append(self._element("p", "tags", " ".join(self._element("em", "tag", tag) for tag in product.tags)))
        stripe = ("odd", "even")[position % 2] if self.is_striped else ""
        more_classes = f"{stripe} {signs.get('extra', '')}".strip()
        return self._element(self.tag, "card", "".join(parts), more_classes, signs.get("attribute", ""))
