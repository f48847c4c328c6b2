import errno
from pathlib import Path

import pytest
import sqlalchemy as sa

from pagemodel.crawl.manners.hosts import parse_networks
from pagemodel.crawl.secrets import Secret
from pagemodel.store.tables import runs

PRICES = {"Amber lamp": 120, "Birch stool": 235, "Cedar desk": 340, "Delta sofa": 455, "Ember rug": 560}
MODEL = """
    # Kept as it is.
    engine: http
    retries: 0
    input: {url}
    steps:
      - goto: ${{input}}{query}
      - each: li
      - extract:
          name: .name  # so is this
          price: {{css: .price, type: int}}
"""
BEFORE = '<li><b class="name">{name}</b> <i class="price">${price}</i></li>'
AFTER = '<li><b class="title">{name}</b> <i class="cost">${price}</i></li>'


@pytest.fixture
def redesign(studio, serve):
    def run_before_and_after(design, query=""):
        def page(item):
            return "".join(item.format(name=name, price=price) for name, price in PRICES.items())

        site = serve({"/": page(BEFORE)})
        studio.run("shop", MODEL.format(url=site.url, query=query))
        site.routes["/"] = page(design)
        site.run = studio.run("shop").run
        site.visits.clear()
        return site

    return run_before_and_after


def test_the_chosen_changes_are_saved_and_the_next_run_is_green(studio, redesign, browser):
    run, file = redesign(AFTER).run, studio.host.folder / "shop.yaml"
    text = file.read_text()
    browser.open(f"/runs/{run}/failures")
    browser.click("Review a repair")
    browser.find("button", "Apply 2 changes")
    assert browser.find(".locator", ".cost").text.endswith("455 455\n560 560".replace(" ", "\n"))
    browser.all(".locator input")[1].click()
    browser.sees("Still broken after this: field price")
    assert ".cost" not in browser.find(".lines").text
    browser.all(".locator input")[1].click()
    browser.click("Apply 2 changes")
    browser.click("Run now")
    browser.until(lambda: ("trigger", "shop", None, None) in studio.host.calls)
    assert file.read_text() == text.replace(".name", ".title").replace(".price", ".cost")
    assert studio.admin.get(f"/api/runs/{studio.run('shop').run}/failures").json()["status"] == "success"


def test_an_edit_made_during_the_review_is_kept(studio, redesign, browser):
    site, file = redesign(AFTER), studio.host.folder / "shop.yaml"
    browser.open("/models/shop/repair")
    start = browser.find("button", "Look for a repair")
    assert site.visits == []
    start.click()
    browser.find("button", "Apply 2 changes")
    file.write_text(edited := f"{file.read_text()}# newer\n")
    browser.click("Apply 2 changes")
    browser.sees("Nothing was saved")
    assert file.read_text() == edited


def test_a_read_only_folder_gives_the_repaired_file_to_download(studio, redesign, browser, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    redesign(AFTER)
    text, saved = (studio.host.folder / "shop.yaml").read_text(), tmp_path / "shop.yaml"
    monkeypatch.setattr(Path, "replace", refuse)  # file modes would not stop root
    browser.download_to(tmp_path)
    browser.open("/models/shop/repair")
    for label in ("Look for a repair", "Apply 2 changes", "Download shop.yaml"):
        browser.click(label)
    browser.until(lambda: saved.exists() and saved.read_text())
    assert saved.read_text() == text.replace(".name", ".title").replace(".price", ".cost")


def test_it_is_said_when_there_is_no_repair(redesign, browser):
    redesign('<li><b class="name">{name}</b></li>')
    browser.open("/models/shop/repair")
    browser.click("Look for a repair")
    browser.sees("No repair was found")
    assert "No good candidate" in browser.find(".locator", "price").text


def test_a_trial_keeps_the_rules_of_trust(studio, redesign, monkeypatch):
    studio.host.secrets["token"] = Secret("hunter2")
    site = redesign(AFTER, "?t=${secret.token}")
    assert (studio.viewer.post("/api/models/shop/repair").status_code, site.visits) == (403, [])
    with monkeypatch.context() as patch:
        patch.setattr(studio.host, "private_networks", lambda: parse_networks(None))
        refused = studio.admin.post("/api/models/shop/repair").json()
    assert ("private address" in refused["trial"]["causes"][0], site.visits) == (True, [])
    assert {locator["confidence"] for locator in refused["broken"]} == {"unsure"}

    answer = studio.admin.post("/api/models/shop/repair")
    assert (site.visits[-1].query, "hunter2" in answer.text) == ({"t": "hunter2"}, False)
    assert [(locator["new"], locator["confidence"]) for locator in answer.json()["broken"]] == [
        (".title", "sure"),
        (".cost", "sure"),
    ]


def test_a_trial_takes_the_inputs_that_the_failed_run_was_given(studio, redesign):
    site, file = redesign(AFTER), studio.host.folder / "shop.yaml"
    file.write_text(file.read_text().replace(f"input: {site.url}", ""))
    with studio.host.engine.begin() as connection:
        connection.execute(sa.update(runs).values(own_inputs=False))
    assert studio.admin.post("/api/models/shop/repair").json()["trial"]["same"] == len(PRICES)
    unknown = {"changes": [{"path": ["steps", 9, "each"], "kind": "css", "selector": "p"}]}
    assert studio.admin.post("/api/models/shop/repair/draft", json=unknown).status_code == 409
