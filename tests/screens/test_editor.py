"""The editor: its page, its steps, and their dialogs."""

import pytest
from selenium.webdriver import ActionChains, Keys

from scripted_shops import APIS, goods

CARD = '<li class="card" style="height: 150px"><b>{}</b> <i class="price">${}</i></li>'
SHOP = "".join(CARD.format(*row) for row in {"Amber lamp": 120, "Birch stool": 235, "Cedar desk": 340}.items())
WHOLE_PAGE = 'style="position: fixed; inset: 10%; width: 80%; height: 80%; font-size: 40px"'
PAGES = {
    "/": f"<ul>{SHOP}</ul>",
    "/endless": f"<ul>{SHOP * 3}</ul><script>onscroll = () => document.body.firstChild.innerHTML += `{SHOP}`</script>",
    "/search": f'<input name="q" placeholder="Search" {WHOLE_PAGE}>',
    "/towns": f'<select name="town" {WHOLE_PAGE}><option>Praha<option>Brno</select>',
    "/table": "<table><tr><th>Name<th>Price<th>In stock<tr><td>Lamp<td>120<td>yes<tr><td>Desk<td>340<td>no</table>",
    "/login": '<form><input name="user"> <input name="password" type="password"> <button>Enter</button></form>',
}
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
    return serve(PAGES)


def wait_for_page(browser):
    browser.find(".screen img")
    browser.until(lambda: not browser.all(".curtain")[0].is_displayed())


def edit(gallery, studio, text):
    studio.write("shop", text)
    gallery.open("/editor?model=shop")
    wait_for_page(gallery.browser)


def point_at_the_middle(browser):
    ActionChains(browser.driver).click(browser.find(".screen img")).perform()


def test_a_new_model(gallery, site):
    browser = gallery.browser
    gallery.open("/editor")
    gallery.look("editor-start", "Which page")
    browser.find("input").send_keys(f"{site.url}\n")
    wait_for_page(browser)
    gallery.look("editor-empty", "Suggest")
    point_at_the_middle(browser)
    gallery.look("editor-selection", "Wider")
    browser.click("Other…")
    gallery.look("editor-offers", "This closes a pop-up")
    browser.click("Other…")
    browser.click("Clear")
    browser.click("Suggest")
    browser.find(".guide", "Undo")
    wait_for_page(browser)
    gallery.look("editor-suggested", "3 records")
    gallery.dialog("editor-save", "Save")


def test_a_saved_model(gallery, studio, site):
    browser = gallery.browser
    edit(gallery, studio, MODEL % site.url)
    gallery.look("editor-full", "3 records")
    gallery.dialog("editor-new-step", "Add a step")
    gallery.dialog("editor-step", "Edit", "[data-step='steps.1'] button")
    with gallery.opened("editor-field", "price", ".fields button"):
        browser.click("Clean the text")
        gallery.look("editor-field", "From 3 items")
        browser.click("All settings")
        gallery.look("editor-field-settings", "Apply")
    with gallery.opened("editor-computed-field", "Computed field"):
        gallery.look("editor-computed-field", "Type how it is computed")
    browser.click("Point again")
    wait_for_page(browser)
    gallery.look("editor-point-again", "then confirm below")
    browser.click("Cancel")
    browser.click("Show selectors", "label")
    wait_for_page(browser)
    gallery.look("editor-selectors", ".card")
    browser.click("Show selectors", "label")
    browser.click("Edit as YAML")
    gallery.look("editor-yaml", "Back to the steps")


def test_a_model_that_fails(gallery, studio, site):
    edit(gallery, studio, MODEL.replace(".price", ".cost") % site.url)
    gallery.look("editor-failed", "A run would fail")
    studio.write("shop", "steps: [{got: nowhere}]")
    gallery.open("/editor?model=shop")
    gallery.look("editor-mistake", "once the mistake")
    gallery.look_unanswered("editor-unanswered")


@pytest.mark.parametrize(
    ("path", "offer", "name"), [("search", "Type…", "editor-type"), ("towns", "Choose…", "editor-choose")]
)
def test_a_control_of_the_page(gallery, studio, site, path, offer, name):
    edit(gallery, studio, f"steps: [{{goto: '{site.url}{path}'}}]")
    point_at_the_middle(gallery.browser)
    gallery.dialog(name, offer)


def test_a_table(gallery, studio, site):
    edit(gallery, studio, f"steps: [{{goto: '{site.url}table'}}, {{table: table}}]")
    gallery.look("editor-table", "2 records")
    gallery.dialog("editor-columns", "Choose columns")


def test_an_endless_list(gallery, studio, site):
    edit(gallery, studio, MODEL % f"{site.url}endless")
    gallery.look("editor-endless", "more items come")


def test_a_login(gallery, studio, site):
    edit(gallery, studio, f"steps: [{{goto: '{site.url}login'}}]")
    gallery.look("editor-login-offer", "has a login form")
    gallery.dialog("editor-login", "Log in")


def test_a_login_whose_password_is_stored_already(gallery, studio, site):
    browser = gallery.browser
    edit(gallery, studio, f"# ${{secret.shop}}\nsteps: [{{goto: '{site.url}login'}}]")
    browser.click("Log in")
    browser.find("[name=password]").send_keys("another")
    browser.find("dialog [name=name]").clear()
    browser.find("dialog [name=name]").send_keys("shop")
    browser.click("Continue", "dialog button")
    gallery.look("editor-replace-password", "Replace the stored shop?")


def test_a_page_with_an_api(gallery, studio, serve):
    url = serve(APIS["number"].routes(goods(6))).url
    steps = f"[{{goto: '{url}'}}, {{paginate: {{next: .next}}}}, {{each: .item}}, {{extract: {{code: .code}}}}]"
    edit(gallery, studio, f"steps: {steps}")
    gallery.look("editor-pages", "Preview more pages")
    gallery.dialog("editor-api", "Use its API")


def test_saving_that_is_refused(gallery, studio, site):
    browser = gallery.browser
    model = f"    schedule: 30 7 * * 1{MODEL % site.url}"
    edit(gallery, studio, model)
    gallery.dialog("editor-settings", "Settings")
    gallery.dialog("editor-schedule", "Schedule")
    browser.click("Schedule")
    browser.find("[name=description]").send_keys("Lamps", Keys.ENTER)
    browser.sees("not saved")
    gallery.dialog("editor-leaving", "Browsers", "header a")
    file = studio.host.folder / "shop.yaml"
    file.chmod(0o444)
    gallery.dialog("editor-read-only", "Save", showing="cannot be saved here")
    file.chmod(0o644)
    studio.write("shop", f"{model}    # theirs")
    gallery.dialog("editor-conflict", "Save", showing="newer version")
