"""A model is drafted and corrected in a browser, by someone who reads no selector."""

from datetime import UTC, datetime

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from editing import Person
from pagemodel.studio.host import LatestDagRun
from row_pages import SHOP, card, listing, page
from sites import moved

ITEMS = [f"Item {number}" for number in range(1, 10)]


@pytest.fixture
def person(browser):
    return Person(browser, None)


@pytest.fixture
def edit(studio, person):
    """Opens a model of these steps."""

    def opened(site, *steps):
        studio.write("shop", f"timeout: 2s\nsteps: [{{goto: '{site.url}'}}, {', '.join(steps)}]")
        person.browser.open("/editor?model=shop")
        person.sees_page(site.url)

    yield opened
    person.browser.driver.execute_script("sessionStorage.clear()")  # or the next test gets the unsaved changes


def open_unsaved(browser, text):
    browser.open("/editor")
    browser.driver.execute_script(
        "sessionStorage.setItem('pagemodel draft ', JSON.stringify(arguments[0]))", {"text": text}
    )
    browser.driver.refresh()
    browser.click("Go on with the unsaved model")


def saved_text(studio, browser):
    browser.click("Save")
    browser.sees("Saved as shop.yaml")
    return (studio.host.folder / "shop.yaml").read_text()


@pytest.mark.long
def test_a_suggestion_replaces_the_list_and_is_corrected_by_pointing(edit, person, browser, serve):
    edit(serve(SHOP), "{each: .offer}", "{extract: {mine: h3}}")
    browser.find(".steps", "For each offer, 3 on this page")
    assert ".offer" not in browser.find(".steps").text
    browser.find(".verdict", "Only a part of the list is read")

    browser.click("Suggest")
    browser.find(".curtain", "Records so far")
    browser.find(".guide", "replaced the list's steps. Its trial read 9 records on 3 pages")
    browser.find(".steps", "Go through all pages, by the “Next” link")
    assert len(browser.all(".step")) == 4
    browser.click("Preview more pages")
    person.sees_column("title", ITEMS)
    browser.find(".verdict", "read to its end")

    browser.click("Undo")
    browser.click("mine", ".fields button")
    browser.click("Point again", "dialog button")
    browser.find(".guide", "the value for mine")
    person.pick_row(4)
    browser.click("Use for mine")
    person.sees_column("mine", ["19.50 €", "29.50 €", "39.50 €"])


@pytest.mark.long
def test_a_column_is_cleaned_beside_its_values_and_others_are_ticked(studio, edit, person, browser, serve):
    weights = {"Anvil": "net 12 kg", "Axe": "net 3 kg", "Saw": "unknown"}
    rows = "".join(f"<tr><td>{name}<td>{weight}<td>A" for name, weight in weights.items())
    site = serve({"/": page(f"<table><tr><th>Name<th>Weight<th>Shelf mark{rows}</table>")})
    edit(site, "{table: {css: table, columns: {name: Name, weight: Weight}}}")
    person.sees_column("name", list(weights))

    browser.click("weight", ".fields button")
    person.retype("kilos")
    browser.click("Clean the text")
    browser.find("[name=after]").send_keys("net")
    Select(browser.find("[name=type]")).select_by_visible_text("Whole number")
    browser.find(".values", "A run would fail on 1 of 3 items")
    Select(browser.find("[name=missing]")).select_by_visible_text("Leave it empty")
    browser.until(lambda: [cell.text for cell in browser.all(".values td + td")] == ["–", "12", "3"])
    browser.click("Apply")
    person.sees_column("kilos", ["12", "3", "–"])

    browser.click("Choose columns")
    browser.click("Name", "dialog label")
    browser.click("Shelf mark", "dialog label")
    browser.click("Apply")
    browser.until(lambda: [cell.text for cell in browser.all(".results th")] == ["kilos", "shelf_mark"])
    saved_text(studio, browser)
    run = studio.run("shop").run
    assert studio.admin.get(f"/api/runs/{run}").json()["status"] == "success"


@pytest.mark.long
def test_suggest_works_behind_a_login_whose_password_is_a_secret(studio, edit, person, browser, serve):
    form = "<form method=post action=/in><input name=user><input name=pass type=password><button>Go</button></form>"
    routes = {
        "/": lambda visit: listing(visit) if visit.headers["Cookie"] else page(form),
        "/in": lambda visit: moved("/", **{"Set-Cookie": "s=1"} if visit.body == "user=ann&pass=hunter2" else {}),
    }
    edit(serve(routes))
    browser.click("Suggest")
    browser.sees("This page asks for a login")

    for user, password, offer in [("bob", "wrong", "Log in"), ("ann", "hunter2", "Log in again")]:
        browser.click(offer, ".guide button")
        assert "Log in" not in browser.all(".actions")[0].get_property("textContent")
        browser.find("[name=user]").send_keys(user, Keys.TAB, password, Keys.ENTER)
        if offer == "Log in again":
            browser.find("dialog", "Replace the stored")
            assert [secret.value for secret in studio.host.secrets.values()] == ["wrong"]
            browser.click("Replace", "dialog button")
        browser.find(".steps", f"Type “{user}”")
    person.sees_page()
    browser.click("Suggest")
    person.sees_column("title", ITEMS[:3])
    text = saved_text(studio, browser)
    assert "hunter2" not in text
    assert "bob" not in text
    assert [secret.value for secret in studio.host.secrets.values()] == ["hunter2"]


@pytest.mark.long
@pytest.mark.parametrize("is_pointed_at", [True, False], ids=["Next", "Add a step for all pages"])
def test_a_new_pager_corrects_a_field_that_misreads_its_pages(edit, person, browser, serve, is_pointed_at):
    def reduced(visit):
        old = '<p class="price old">99 €</p>' if visit.query else ""
        return listing(visit, lambda n: card(n).replace("</h3>", f"</h3>{old}"))

    edit(serve({"/": reduced}), "{each: .offer}", "{extract: {price: .price}}")
    if is_pointed_at:
        person.pick_row(7)
        person.takes("This leads to the next page")
    else:
        browser.click("Add a step for all pages")
    browser.sees("further pages too: price")
    person.sees_page()
    browser.click("Preview more pages")
    person.sees_column("price", [f"{number}9.50 €" for number in range(1, 10)])


def test_the_keyboard_points(edit, person, browser, serve):
    edit(serve(SHOP))
    browser.find(".screen").send_keys(Keys.DOWN, Keys.DOWN, Keys.SPACE)
    person.takes("Extract from each of 3")
    person.type(Keys.DOWN, Keys.SPACE)
    person.takes("Extract")
    person.sees_column("price", ["19.5", "29.5", "39.5"])


def test_a_new_model_is_saved_with_its_id_as_key_and_a_word_on_what_it_misses(browser, serve):
    rows = "".join(f"<tr><td>{number}<td>{name}" for number, name in enumerate(ITEMS[:3], 1))
    site = serve({"/": page(f"<table><tr><th>Id<th>Name{rows}</table><p>Showing 1 to 3 of 320 entries</p>")})
    text = f"steps: [{{goto: '{site.url}'}}, {{table: {{css: table, columns: {{id: Id, name: Name}}}}}}]"
    open_unsaved(browser, text)
    browser.click("Settings")  # before the preview has its records
    browser.click("Checks", "dialog button")
    browser.find("dialog td", "3 of 3")
    browser.click("Cancel")
    browser.click("Save")
    browser.find("dialog .note", "Only a part of the list is read: 3 of 320 stated")
    assert Select(browser.find("[name=key]")).first_selected_option.text == "id"
    browser.driver.execute_script("sessionStorage.clear()")


def test_a_new_model_that_its_schedule_starts_is_not_run_a_second_time(studio, browser, serve):
    studio.host.users["admin"].latest_dag_runs = lambda _: {"shop": LatestDagRun("due", "running", datetime.now(UTC))}
    open_unsaved(browser, f"schedule: 30m\nsteps: [{{goto: '{serve(SHOP).url}'}}, {{extract: {{title: title}}}}]")
    browser.click("Run now")
    browser.find("dialog [name=name]").send_keys("shop")
    browser.click("Save and run")
    browser.until(lambda: browser.driver.current_url.endswith("/runs/due"))
    assert "trigger" not in [call[0] for call in studio.host.calls]
