"""The editor's dialogs for all of a model but its steps."""

from contextlib import contextmanager

import pytest
from selenium.webdriver.support.select import Select

from pagemodel.crawl.secrets import Secret

BARE = """
    steps:
      - goto: %s?town=Praha
      - extract: {title: h1, price: {css: i, optional: true}}
"""
FULL = (
    """
    description: Flats for sale
    input: [Praha, Brno]
    schedule: 30 7 * * 1
    dismiss: ['#cookies button.accept', {link_text: No thanks}]
    checks: {min_records: 20, min_fill: {title: 90%%}}
    deliver: {folder: lake}
    notify: [{to: team, on: [failure, held]}, {webhook: erp}]
    site: {rate: 1000/s, headers: {X-Key: '${secret.flats}'}}
"""
    + BARE
)
SETTINGS = {
    "checks": "Checks",
    "delivery": "Delivery and notifications",
    "pop-ups": "Pop-ups to close",
    "secrets": "Passwords and keys",
}


@pytest.fixture
def open_model(gallery, studio, serve):
    def open_model(text):
        studio.host.connections = ["pagemodel_folder_lake", "pagemodel_notify_team"]
        studio.host.secrets["flats"] = Secret("s3cret", ("127.0.0.1",))
        studio.write("flats", text % serve({"/": "<h1>Flats</h1>"}).url)
        gallery.open("/editor?model=flats")
        gallery.browser.find(".results", "Flats")

    return open_model


@contextmanager
def setting(gallery, name, title):
    with gallery.opened(name, "Settings"):
        gallery.browser.click(title, "dialog button")
        gallery.browser.find("dialog h2", title)
        yield


def test_inputs(gallery, open_model, tmp_path):
    browser = gallery.browser
    open_model(BARE)
    sheet = tmp_path / "towns.csv"
    rows = [f"Town {number};{number:05};A note on the town, which is rather long" for number in range(70)]
    sheet.write_text("\n".join(["Our towns", "", "Town;Postcode;Note", "Praha;;", *rows]))
    with gallery.opened("inputs", "Inputs"):
        gallery.look("inputs-empty", "No inputs")
        browser.find("[name=sheet_file]").send_keys(str(sheet))
        gallery.look("inputs-full", "71 inputs")
        sheet.with_suffix(".xlsx").write_text("no workbook")
        browser.find("[name=sheet_file]").send_keys(str(sheet.with_suffix(".xlsx")))
        gallery.look("inputs-failed", "cannot be read as a workbook")


@pytest.mark.parametrize(("state", "model"), [("empty", BARE), ("full", FULL)], ids=["empty", "full"])
def test_settings(gallery, open_model, state, model):
    open_model(model)
    for name, title in SETTINGS.items():
        with setting(gallery, name, title):
            gallery.look(f"{name}-{state}", title)


def test_saving(gallery, studio, open_model):
    browser = gallery.browser
    open_model(FULL)
    studio.write("flats_copy", "steps: [{extract: {title: h1}}]")
    studio.host.paused.add("flats")
    with gallery.opened("save-as", "Save as"):
        browser.click("Save", "dialog button")
        gallery.look("save-as-failed", "already")
    gallery.dialog("run-paused", "Run now", showing="is paused")
    with setting(gallery, "other-settings", "All other settings"):
        Select(browser.find("[name=part]")).select_by_value("site")
        gallery.look("other-settings", "Pages at a time")
