"""The editor and its dialogs."""

import pytest
from selenium.webdriver import ActionChains

CARD = '<li class="card" style="height: 150px"><b>{}</b> <i class="price">${}</i></li>'
SHOP = "".join(CARD.format(*row) for row in {"Amber lamp": 120, "Birch stool": 235, "Cedar desk": 340}.items())
MODEL = """
    timeout: 1s
    steps:
      - goto: %s
      - each: .card
      - extract:
          name: b
          price: {css: .price, type: int}
"""


@pytest.fixture
def site(serve):
    return serve({"/": f"<ul>{SHOP}</ul>"})


def wait_for_page(browser):
    browser.find(".screen img")
    browser.until(lambda: not browser.all(".curtain")[0].is_displayed())


def test_a_new_model(gallery, site):
    browser = gallery.browser
    gallery.open("/editor")
    gallery.look("editor-start", "Which page")
    browser.find("input").send_keys(f"{site.url}\n")
    wait_for_page(browser)
    gallery.look("editor-empty", "Suggest")
    ActionChains(browser.driver).click(browser.find(".screen img")).perform()
    gallery.look("editor-selection", "Wider")
    gallery.dialog("editor-save", "Save")


def test_a_saved_model(gallery, studio, site):
    studio.write("shop", MODEL % site.url)
    gallery.open("/editor?model=shop")
    wait_for_page(gallery.browser)
    gallery.look("editor-full", "3 records")
    gallery.dialog("editor-settings", "Settings")
    gallery.dialog("editor-schedule", "Schedule")
    gallery.dialog("editor-new-step", "Add a step")
    gallery.dialog("editor-step", "Edit", "[data-step='steps.1'] button")
    gallery.dialog("editor-field", "price", ".fields button")
    gallery.browser.click("Edit as YAML")
    gallery.look("editor-yaml", "Back to the steps")


def test_a_model_that_fails(gallery, studio, site):
    studio.write("shop", MODEL.replace(".price", ".cost") % site.url)
    gallery.open("/editor?model=shop")
    gallery.look("editor-failed", "nothing matches")
    gallery.look_unanswered("editor-unanswered")
