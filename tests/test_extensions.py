"""The example distribution, really installed, adds one extension of each kind."""

import os
import subprocess
import sys

from repository import REPOSITORY

EXAMPLE = REPOSITORY / "examples/shop-extras"


def item(visit):
    number = int(visit.path.rpartition("/")[2])
    return f"<h1>Lamp {number}</h1><p class=rating>{'★' * number}☆</p>" + "<p class=review>Good</p>" * (number - 1)


def test_a_model_uses_all_that_an_installed_distribution_adds(cli, serve, tmp_path):
    site = serve({"/item/*": item})
    model = (EXAMPLE / "ratings.yaml").read_text().replace("https://shop.example/", site.url)
    (tmp_path / "ratings.yaml").write_text(model)
    assert cli("check", "ratings.yaml").returncode == 2

    installed = tmp_path / "installed"
    options = ["--quiet", "--no-index", "--no-build-isolation", "--target", installed]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, EXAMPLE], check=True)
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(installed)]))
    done = cli("run", "ratings.yaml", "--engine", "http", "--output", "cards.txt", PYTHONPATH=path)

    assert done.returncode == 0, done.stderr
    cards = [f"name: Lamp {number}\nrating: {number}\nreviews: {number - 1}\n\n" for number in (1, 2, 3)]
    assert (tmp_path / "cards.txt").read_text() == "".join(cards)
    opened = dict.fromkeys(visit.path for visit in site.visits if "item" in visit.path)
    assert list(opened) == ["/item/3", "/item/2", "/item/1"]
