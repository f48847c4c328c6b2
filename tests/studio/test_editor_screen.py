"""The editor's forms, its undo and its saving, in a browser."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from editing import Person
from scheduler import until
from scripted_shops import APIS, goods
from sites import as_json

SHOP = {
    "/": '<h1>Lamps &lt;img src=x onerror="document.title=1"&gt;</h1><button>Sort</button><p class=a>1</p><p class=a>2</p>'
}


def use_tool(browser, step, tool):
    """The list is drawn anew as the steps replay, which may be between the hover and the click."""

    def attempt():
        title = browser.find(f"[data-step='steps.{step}'] .title")
        ActionChains(browser.driver, duration=0).move_to_element(title).perform()
        button = browser.all(f"[data-step='steps.{step}'] [title='{tool}']")[0]
        return button.is_displayed() and (button.click() or True)

    browser.until(attempt)


def commands(browser):
    return [one.get_property("textContent") for one in browser.all(".step strong")]


@pytest.mark.long
def test_steps_are_added_edited_moved_removed_undone_and_saved_with_care(studio, browser, serve, tmp_path):
    site, person, file = serve(SHOP), Person(browser, None), studio.host.folder / "lamps.yaml"
    studio.write("lamps", f"# ours\nsteps:\n  - goto: {site.url}  # home\n  - extract:\n      title: h1\n")
    browser.download_to(tmp_path)
    browser.open("/editor?model=lamps")
    browser.find(".results", 'Lamps <img src=x onerror="document.title=1">')

    browser.click("Add a step")
    Select(browser.find("[name=command]")).select_by_visible_text("Go through the items of a list")
    assert "only_new" not in browser.find("dialog", "Skip what earlier runs saw").text
    browser.find("[name=locator]").send_keys("p.a", Keys.ENTER)
    browser.find(".results", "2 records")
    use_tool(browser, 2, "Move up")
    browser.until(lambda: commands(browser) == ["goto", "each", "extract"])
    browser.click("title", ".fields button")
    browser.click("All settings")
    browser.find("[name=locator]").click()
    person.retype(".")
    Select(browser.find("[name=type]")).select_by_value("int")
    browser.click("Apply")
    browser.until(lambda: [cell.text for cell in browser.all(".results td")] == ["1", "2"])
    Select(browser.find(".choice select")).select_by_index(1)
    browser.click("Values at this step")
    browser.find(".variables dd", "2")

    use_tool(browser, 0, "Remove")
    browser.find(".steps .trouble", "needs a page")
    browser.click("Undo")
    browser.find(".results", "2 records")
    browser.click("Schedule")
    Select(browser.find("[name=preset]")).select_by_value("15m")
    browser.click("Apply")
    browser.until(lambda: not browser.all("dialog"))
    browser.driver.refresh()
    browser.sees("Your unsaved changes are back")
    browser.click("Save")
    browser.sees("Saved as lamps.yaml")
    steps = f"  - goto: {site.url}  # home\n  - each: p.a\n  - extract:\n      title: {{css: ., type: int}}\n"
    assert file.read_text().startswith(f"# ours\nschedule: 15m\nsteps:\n{steps}")

    file.write_text(theirs := f"{file.read_text()}# theirs\n")
    use_tool(browser, 1, "Remove")
    browser.click("Save")
    browser.click("Download my version", "dialog button")
    assert "each" not in until(lambda: (tmp_path / "lamps.yaml").exists() and (tmp_path / "lamps.yaml").read_text())
    browser.click("Load theirs")
    browser.until(lambda: "each" in commands(browser))
    assert file.read_text() == theirs


API_MODEL = """steps:
  - request:
      url: URL
      body:
        query: |
          query {
            lamps { name }
          }
        variables: {first: 50, zip: "10115", after: null}
  - use: shared/name.yaml
    with: {size: 42, code: "7"}
"""


@pytest.mark.long
def test_forms_change_one_value_and_retype_no_other(studio, browser, serve):
    site = serve({"/": as_json({"name": "Lamp"})})
    (studio.host.folder / "shared").mkdir()
    (studio.host.folder / "shared/name.yaml").write_text(
        '- extract: {name: {json: $.name}, label: {value: "${size}/${code}"}}'
    )
    studio.write("lamps", API_MODEL.replace("URL", site.url))
    browser.open("/editor?model=lamps")
    browser.find(".results", "42/7")

    def retype(name, old, new):
        control = browser.find(f"dialog [name={name}]")
        text = control.get_property("value").replace(old, new)
        control.clear()
        control.send_keys(text)
        browser.click("Apply")
        browser.until(lambda: not browser.all("dialog"))

    use_tool(browser, 0, "Edit")
    retype("body", "50", "60")
    use_tool(browser, 1, "Edit")
    retype("with", "42", "43")
    browser.find(".results", "43/7")
    browser.click("Settings")
    browser.click("All other settings")
    Select(browser.find("[name=part]")).select_by_value("notify (new)")
    retype("to", "", "team")
    browser.click("Save")
    browser.sees("Saved as lamps.yaml")
    saved = (studio.host.folder / "lamps.yaml").read_text()
    expected = API_MODEL.replace("50", "60").replace("42", "43").replace("URL", site.url)
    assert saved.startswith(f"notify: {{to: team}}\n{expected}")


@pytest.mark.long
def test_the_model_of_the_pages_api_is_read_before_it_is_taken(studio, browser, serve):
    rows = goods(6)
    site = serve(APIS["number"].routes(rows))
    steps = f"[{{goto: '{site.url}'}}, {{paginate: {{next: .next}}}}, {{each: .item}}, {{extract: {{code: .code}}}}]"
    text = f"site: {{rate: 1000/s}}\nsteps: {steps}\n"
    studio.write("desks", text)
    browser.open("/editor?model=desks")
    browser.click("Use its API")
    browser.find("dialog pre", "Both lists end after 6 items")
    assert commands(browser) == ["goto", "paginate", "each", "extract"]
    browser.click("Take it")
    browser.until(lambda: commands(browser) == ["paginate", "each", "extract"])
    browser.find(".results", str(rows[0]["id"]))
    assert (studio.host.folder / "desks.yaml").read_text() == text
