import hashlib
import json
import re
from unittest.mock import ANY

import pytest

from manual import DOCS, keys_in, keys_named, section
from pagemodel.model import json_schema

PAGE = (DOCS / "guides/cookbook.md").read_text(encoding="utf-8")
POINTERS = re.findall(r"(?m)^\| \[.+\]\(([^#)]+)#?(.*)\) \| (.+) \|$", PAGE)
MODELS = dict(re.findall(r"^## ([^\n]+)\n.*?```yaml\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
PDF = {"name": "terms.pdf", "size": 8, "sha256": hashlib.sha256(b"%PDF-1.4").hexdigest(), "uri": ANY}
RECORDS = {
    "List and detail": [
        ["axe", "/products/axe", 1299.5, "2 kg", ["Good axe"]],
        ["saw", "/products/saw", 20, "2 kg", ["Good saw"]],
    ],
    "Next button": [["Story 1"], ["Story 2"]],
    "Numbered pages": [["Story 1", 1], ["Story 2", 2]],
    "Load more": [["Offer 1"], ["Offer 2"], ["Offer 3"]],
    "Infinite scroll": [["Post 1"], ["Post 2"], ["Post 3"]],
    "Search form": [["axe", "Red axe"]],
    "Drop-down filters": [["Brno", "Store 1"], ["Cheb", "Store 2"]],
    "Login": [["A-1"]],
    "Cookie banner": [["555 0100"]],
    "One-URL app": [["Ann"], ["Bob"]],
    "Table": [["EUR", 24.5]],
    "Spreadsheet": [["axe", 2, 24]],
    "Two kinds of item": [["Brno"], ["online"]],
    "Data in a script": [["Brno"], ["Cheb"]],
    "JSON-LD": [["axe", 1299.5]],
    "Sitemap": [["saw"]],
    "Feed": [["2026-03-01T09:00:00+01:00", "/products/axe", "axe"]],
    "Whole-site crawl": [["/products/axe", "axe"], ["/products/saw", "saw"]],
    "Gallery": [[["/one.jpg"], [{"author": "Ann"}]]],
    "Downloads": [["Terms", PDF]],
    "Frames": [["Smith"], ["Clerk"]],
    "Dated reports": [["2026-02-28", "EUR", "24.5"]],
}
SCRIPTED = {
    *("Load more", "Infinite scroll", "Search form", "Drop-down filters"),
    *("Login", "Cookie banner", "One-URL app", "Frames", "Data in a script"),
}


def test_every_recipe_is_run():
    assert MODELS.keys() == {*RECORDS, "Inputs from a file"}


def test_every_key_has_a_recipe_or_a_pointer():
    in_recipes = keys_named(f"```yaml\n{''.join(MODELS.values())}```")
    pointed_at = {key for _, _, keys in POINTERS for key in keys_named(keys)}
    assert set(keys_in(json_schema())) - in_recipes - pointed_at == {"$schema"}


@pytest.mark.parametrize(("file", "anchor", "keys"), POINTERS, ids=[f"{file}#{anchor}" for file, anchor, _ in POINTERS])
def test_a_pointer_leads_to_its_keys(file, anchor, keys):
    target = section(DOCS / "guides" / file, anchor)
    assert keys_named(keys) - keys_named(target) == set()
    assert [variable for variable in re.findall(r"\$\{[a-z.]+", keys) if variable not in target] == []


@pytest.mark.parametrize("title", RECORDS)
def test_recipe(title, crawl, cookbook_site, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_SECRET_PASSWORD", "sesame")
    model = MODELS[title].replace("https://site.example/", cookbook_site.url)
    inputs = ["axe", "anvil"] if "${input}" in model else []
    found = crawl(model, *inputs, engine="auto" if title in SCRIPTED else "http")
    assert [failure.cause for failure in found.failures] == found.faults == []
    rows = json.dumps([list(record.values()) for record in found.records])
    assert json.loads(rows.replace(cookbook_site.url, "/")) == RECORDS[title]


def test_inputs_from_a_file(cli, cookbook_site, tmp_path):
    (tmp_path / "model.yaml").write_text(
        MODELS["Inputs from a file"].replace("https://site.example/", cookbook_site.url)
    )
    (tmp_path / "products.csv").write_text("slug,our_price\nsaw,19.90\n")
    done = cli("run", "model.yaml", "--engine", "http")
    assert (done.returncode, json.loads(done.stdout)) == (0, {"ours": 19.9, "theirs": 20})
