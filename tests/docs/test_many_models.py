import json
import re

import pytest

from pagemodel import ModelError, load_model
from repository import REPOSITORY
from sites import html

PAGE = (REPOSITORY / "docs/guides/many-models.md").read_text(encoding="utf-8")
FILES = {path: text for text, path in re.findall(r"```yaml\n(# (\S+)\n.*?)```", PAGE, re.DOTALL)}
LOGIN = """<input id=user><input id=password type=password>
<button onclick="if (password.value == 'sesame') document.cookie = 'user=' + user.value">Log in</button>"""
PRODUCTS = {"axes & hatchets": ["Axe", "Hatchet"], "saws": ["Saw"]}


def write_models(folder, url="https://shop.example/"):
    (folder / "models/shared").mkdir(parents=True)
    for path, text in FILES.items():
        (folder / path).write_text(text.replace("https://shop.example/", url))


@pytest.mark.parametrize(
    ("model", "records", "user"),
    [
        ("axes", [{"name": "Axe", "price": 9}, {"name": "Hatchet", "price": 9}], "ann"),
        ("saws", [{"name": "Saw"}], "bob"),
    ],
)
def test_the_models_run(model, records, user, cli, serve, tmp_path):
    askers = set()

    def search(visit):
        askers.add((visit.headers["Cookie"], visit.headers["X-Team"]))
        names = PRODUCTS[visit.query["q"]]
        return html("".join(f"<div class=product><h2>{name}</h2><b class=price>9</b></div>" for name in names))

    write_models(tmp_path, serve({"/login": html(LOGIN), "/search": search}).url)
    done = cli("run", f"models/{model}.yaml", PAGEMODEL_SECRET_SHOP="sesame")
    assert done.returncode == 0, done.stderr
    assert [json.loads(line) for line in done.stdout.splitlines()] == records
    assert askers == {(f"user={user}", "pricing")}


def test_the_error_is_as_shown(tmp_path, monkeypatch):
    write_models(tmp_path)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models/axes.yaml").write_text(re.sub(r" +with: \{term.*\n", "", FILES["models/axes.yaml"]))
    with pytest.raises(ModelError) as error:
        load_model("models/axes.yaml")
    assert f"\n{error.value}\n" in PAGE
