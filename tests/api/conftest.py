import os

import pytest

from databases import postgres  # noqa: F401
from distributions import install  # noqa: F401

PRICES = {"saw": 20, "axe": 1299.5, "awl": 3}
BRISK = "engine: http\nretries: 0\nsite: {concurrency: 1, rate: 1000/s}\n"


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PAGEMODEL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def saving(monkeypatch, postgres):  # noqa: F811
    monkeypatch.setenv("PAGEMODEL_DATABASE_URL", postgres)


class Shop:
    """A site with a list of items, and its model."""

    def __init__(self, serve, folder):
        self.prices = dict(PRICES)
        self.site = serve({"/": self._list, "/item/*": self._item})
        self.model = folder / f"{folder.name}.yaml"
        steps = "[goto: '${input}', follow: a.item, extract: {name: h1, price: {css: .price, type: number}}]"
        self.model.write_text(f"{BRISK}input: {self.site.url}\nkey: name\nsteps: {steps}\n")

    def _list(self, _):
        return "".join(f'<a class="item" href="/item/{name}">{name}</a>' for name in self.prices)

    def _item(self, visit):
        name = visit.path.rpartition("/")[2]
        return self.prices.get(name) and f'<h1>{name}</h1><p class="price">{self.prices[name]}</p>'

    def opened(self):
        return [visit.path.rpartition("/")[2] for visit in self.site.asked("/item")]

    def stand_in(self, text):
        """An example of the manual, for this site."""
        return text.replace("https://shop.example/", self.site.url).replace("steps:", f"{BRISK}steps:")


@pytest.fixture
def shop(serve, tmp_path):
    return Shop(serve, tmp_path)
