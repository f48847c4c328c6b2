"""Training a classifier from the labels, and giving it to a model."""

import numpy as np
import pytest
from selenium.webdriver.support.select import Select
from tests.studio.test_editor_screen import use_tool

from pagemodel.content.blocks.classifier import DEFAULT, load_classifier
from pagemodel.content.blocks.features import COUNT, VERSION
from pagemodel.content.blocks.trainer import train
from pagemodel.store.labels import add_page, set_labels, stored_examples
from pagemodel.studio.jobs import Job
from pagemodel.studio.labelling._classifiers import Figures, Tally
from portals import portal, stories

BLOCKS = 20  # on a page


def label_sites(database, count, version=VERSION):
    """One feature tells content from the rest. Half of each page is content."""
    for site in range(count):
        labels = {n: n % 2 == 0 for n in range(BLOCKS)}
        blocks = [{"words": 5, "features": [float(label)] + [0] * (COUNT - 1)} for label in labels.values()]
        columns = {"title": f"Site {site}", "picture": b"", "feature_version": version, "opened_by": "admin"}
        set_labels(database, add_page(database, f"https://site{site}.example/", blocks=blocks, **columns), labels)


def add_classifier(studio, name, content=None):
    (studio.host.folder / "classifiers").mkdir(exist_ok=True)
    (studio.host.folder / f"classifiers/{name}.npz").write_bytes(content or DEFAULT.read_bytes())


def listed(studio):
    return {one["name"]: one for one in studio.viewer.get("/api/classifiers").json()["classifiers"]}


def test_the_figures_are_those_of_the_unseen_sites_and_stay_with_the_file(studio, database, monkeypatch):
    told = []
    monkeypatch.setattr(Job, "report", lambda _, *progress: told.append(progress))
    label_sites(database, 8)
    label_sites(database, 1, version=VERSION - 1)
    trained = studio.admin.post("/api/classifiers", json={"name": "mine"}).json()

    rounds = []
    test = train(stored_examples(database)[0], print, on_fit=lambda *step: rounds.append(step)).test
    assert rounds == [(done, len(rounds)) for done in range(len(rounds))]
    assert told[1:-1] == [
        (f"Learning and checking, round {done + 1} of {total}", done, total) for done, total in rounds
    ]
    features = np.vstack([page.features for page in test])
    by_default = load_classifier().keeps(features)
    content = len(test) * BLOCKS // 2
    figures = {
        "sites": 8,
        "blocks": 8 * BLOCKS,
        "test_sites": len(test),
        "test_blocks": 2 * content,
        "content": content,
        "own": {"kept": content, "rightly_kept": content},
        "default": {"kept": by_default.sum(), "rightly_kept": by_default[::2].sum()},
    }
    assert trained == {"figures": figures, "outdated_pages": 1}
    assert listed(studio)["mine"]["figures"] == figures
    saved = load_classifier(studio.host.folder / "classifiers/mine.npz")
    assert saved.keeps(features).tolist() == [True, False] * content
    assert studio.host.audited == [("admin", "train", None)]


def test_a_refused_training_changes_nothing(studio, database):
    def refusal(**asked):
        answer = studio.admin.post("/api/classifiers", json=asked)
        return answer.status_code, answer.json()["detail"]

    add_classifier(studio, "old")
    label_sites(database, 5)
    assert refusal(name="../new")[0] == 422
    assert refusal(name="old") == (409, "There is a classifier named old already. Choose another name.")
    assert "at least 6 sites" in refusal(name="old", replace=True)[1]
    studio.host.read_only_notice = "The models come from Git."
    assert refusal(name="new") == (423, "The models come from Git.")
    assert studio.admin.delete("/api/classifiers/old").status_code == 423
    [file] = (studio.host.folder / "classifiers").iterdir()
    assert file.read_bytes() == DEFAULT.read_bytes()


def test_a_classifier_is_listed_with_its_models_and_kept_for_them(studio):
    add_classifier(studio, "used")
    add_classifier(studio, "cut", b"half a file")
    studio.write("own", "steps: [{goto: 'https://a.example/'}, {fork: [[{blocks: {classifier: used}}]]}]")
    studio.write("usual", "steps: [{goto: 'https://a.example/'}, blocks]")
    studio.write("broken", "steps: 3")
    classifiers = listed(studio)
    assert (classifiers["used"]["models"], classifiers["used"]["figures"]) == (["own"], None)
    assert classifiers["cut"]["problem"].startswith("classifiers/cut.npz is not a classifier")
    assert studio.admin.get("/api/classifiers").json()["on_default"] == ["usual"]
    statuses = [studio.admin.delete(f"/api/classifiers/{name}").status_code for name in ("used", "cut", "cut")]
    assert (statuses, list(listed(studio))) == ([409, 204, 404], ["used"])


@pytest.mark.parametrize(("kept_by_default", "advice"), [(8, "Label more sites"), (7, "the default's guesses unread")])
def test_a_classifier_that_is_no_better_comes_with_advice(studio, browser, monkeypatch, kept_by_default, advice):
    sizes = {"sites": 6, "blocks": 82, "test_sites": 1, "test_blocks": 14, "content": 7}
    figures = Figures(**sizes, own=Tally(kept=8, rightly_kept=7), default=Tally(kept=kept_by_default, rightly_kept=7))
    monkeypatch.setattr(Figures, "stored_in", lambda _: figures)
    add_classifier(studio, "mine")
    browser.open("/labelling")
    assert advice in browser.find(".notice", "It did no better than the default: 1 mistake").text


@pytest.mark.long
def test_a_classifier_is_trained_on_screen_and_chosen_for_a_model(studio, browser, serve, database):
    """The labels say the opposite of the default, so the records show which of the two was used."""
    for seed in range(6):
        site = serve({"/": portal(stories(seed, 3))})
        page = "/api/labelling/" + studio.admin.post("/api/labelling", json={"url": site.url}).json()["id"]
        blocks = studio.admin.get(page).json()["blocks"]
        studio.admin.patch(page, json={"labels": {n: not block["guess"] for n, block in enumerate(blocks)}})
    studio.write("front", f"steps:\n  - goto: {site.url}\n  - blocks:  # ours\n")
    browser.open("/labelling")
    browser.click("Train a classifier…")
    browser.find("dialog input").send_keys("the_rest\n")
    browser.find(".classifier", "It did better than the default: 0 mistakes")
    browser.find(".opener select", "the_rest")

    browser.click("front")
    assert "Most read" not in browser.find(".results", stories(5, 3)[0][0]).text
    use_tool(browser, 1, "Edit")
    Select(browser.find("[name=classifier]")).select_by_visible_text("the_rest")
    browser.click("Apply")
    assert stories(5, 3)[0][0] not in browser.find(".results", "Most read").text
    browser.click("Save")
    browser.sees("Saved as front.yaml")
    assert listed(studio)["the_rest"]["models"] == ["front"]
