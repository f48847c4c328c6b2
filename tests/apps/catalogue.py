"""The generated data that every app is filled with."""

import random

PASSWORD = "correct-horse-battery"
COLOURS = ["Amber", "Blue", "Crimson", "Green", "Ivory", "Ochre", "Violet"]
TOOLS = ["anvil", "axe", "chisel", "drill", "file", "hammer", "lathe", "plane", "rasp", "saw", "vice"]
CITIES = ["Brno", "Kraków", "Malmö", "Plzeň", "Porto", "Zürich"]
TAGS = ["cordless", "forged", "garden", "heavy", "imported", "workshop"]
WEEKS = [f"week{number}" for number in range(1, 17)]


def products(count):
    """Rows of four columns: `id`, `name`, `city` and `price`."""
    chance = random.Random(1)
    return [
        {
            "id": number,
            "name": f"{chance.choice(COLOURS)} {chance.choice(TOOLS)} {number}",
            "city": chance.choice(CITIES),
            # Never whole, so that Python and JavaScript spell it alike.
            "price": chance.randrange(1, 900) + chance.choice([0.25, 0.5, 0.75]),
        }
        for number in range(1, count + 1)
    ]


def with_sales(rows):
    """The rows widened to twenty columns, by the pieces sold in each week."""
    chance = random.Random(2)
    return [row | {week: chance.randrange(1000) for week in WEEKS} for row in rows]


def with_tags(rows):
    """The rows with one to three `tags` each, and a `badge` on about one in five."""
    chance = random.Random(3)
    badges = ["New", "Sale", *[None] * 8]
    return [row | {"tags": chance.sample(TAGS, chance.randint(1, 3)), "badge": chance.choice(badges)} for row in rows]


def only(rows, *columns):
    return [{column: row[column] for column in columns} for row in rows]
