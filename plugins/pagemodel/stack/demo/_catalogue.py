"""What the shop sells, and what it costs at a given moment."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product as combinations

# Each product gets a new price once in this many minutes, at a minute of its own: 2 of the 60 every minute.
REPRICING_MINUTES = 30

CATEGORIES = {
    "lighting": ("Lighting", "Warm light for long evenings."),
    "kitchen": ("Kitchen", "Things that earn their place on the counter."),
    "furniture": ("Furniture", "Solid wood, and joints that you can see."),
    "decor": ("Decor", "Small things that finish a room."),
}

# Name, drawing, material and usual price in cents.
_KINDS = {
    "lighting": [
        ("Table Lamp", "lamp", "Linen and ash", 8900),
        ("Pendant", "pendant", "Spun aluminium", 14900),
        ("Lantern", "lantern", "Steel and glass", 5900),
    ],
    "kitchen": [
        ("Mug", "mug", "Glazed stoneware", 1900),
        ("Teapot", "teapot", "Porcelain", 5400),
        ("Casserole", "casserole", "Enamelled iron", 12900),
    ],
    "furniture": [
        ("Armchair", "armchair", "Wool and oak", 74900),
        ("Stool", "stool", "Painted beech", 11900),
        ("Sideboard", "sideboard", "Lacquered oak", 119900),
    ],
    "decor": [
        ("Vase", "vase", "Matt ceramic", 3900),
        ("Wall Clock", "clock", "Birch plywood", 6900),
        ("Planter", "planter", "Terracotta", 3400),
    ],
}
_RANGES = [
    ("Alder", "Moss", "#5f7f5b"),
    ("Ember", "Clay", "#c2603f"),
    ("Fjord", "Slate", "#456a8c"),
    ("Dune", "Ochre", "#d39b35"),
    ("Sorrel", "Plum", "#84516d"),
]
_PRICE_FACTORS = (0.8, 0.85, 0.9, 0.95, 1.0, 1.05, 1.1, 1.15)


@dataclass(frozen=True)
class Product:
    """One thing that the shop sells."""

    number: int
    sku: str
    name: str
    category: str
    drawing: str
    material: str
    colour: str
    paint: str
    usual_cents: int
    rating: float
    reviews: int
    added: str

    def cents_at(self, seconds: float) -> int:
        """The price at a Unix time. It depends on nothing else, so a restart of the shop changes nothing."""
        period = (int(seconds // 60) + self.number * 7) // REPRICING_MINUTES
        # Odd and even periods draw from different factors, so a new price always differs from the last.
        factor = random.Random(f"{self.sku} {period}").choice(_PRICE_FACTORS[period % 2 :: 2])
        return int(round(self.usual_cents * factor, -1))


def _make_products() -> list[Product]:
    chance = random.Random(7)
    products: list[Product] = []
    for category, kinds in _KINDS.items():
        for (name, colour, paint), (kind, drawing, material, cents) in combinations(_RANGES, kinds):
            number = len(products)
            products.append(
                Product(
                    number=number,
                    sku=f"{category[:3].upper()}-{101 + number}",
                    name=f"{name} {kind}",
                    category=category,
                    drawing=drawing,
                    material=material,
                    colour=colour,
                    paint=paint,
                    usual_cents=int(round(cents * chance.uniform(0.85, 1.25), -2)),
                    rating=round(chance.uniform(3.7, 5), 1),
                    reviews=chance.randint(4, 320),
                    added=(date(2025, 1, 6) + timedelta(days=chance.randrange(300))).isoformat(),
                )
            )
    # Mixed, so that a page of the list is not all one colour.
    return chance.sample(products, len(products))


PRODUCTS = _make_products()
