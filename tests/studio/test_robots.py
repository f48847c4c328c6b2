"""Making a news robot from an address."""

import socket

import pytest
from selenium.webdriver.support.select import Select

from newsrooms import Blog
from pagemodel.errors import UsageError
from pagemodel.model import load_model
from pagemodel.studio._addresses import typed_address
from pagemodel.suggest.news import visitor


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(visitor, "RATE", "1000/s")


def test_a_robot_is_found_saved_with_a_schedule_and_run(studio, browser):
    studio.write("127_0_0_1", "steps: [{extract: {id: h1}}]")
    with Blog(stories=8) as blog:
        browser.open("/")
        browser.click("New news robot")
        browser.find(".address input").send_keys(f" {blog.url}\n")
        browser.sees("Check that these are articles")
        assert len(browser.all(".lists h3")) == 5
        name = browser.find("[name=name]")
        assert name.get_property("value") == "127_0_0_1_2"
        name.send_keys("\b\b\n")
        browser.sees("There is a model named 127_0_0_1 already")
        name.clear()
        name.send_keys("blog")
        schedule = Select(browser.find("[name=preset]"))
        assert schedule.first_selected_option.text == "Every 30 minutes"
        schedule.select_by_visible_text("Every day")
        browser.click("Archive what each run sees", "label")
        browser.click("Save and run")
        browser.until(lambda: ("trigger", "blog", None, None) in studio.host.calls)

        file = studio.host.folder / "blog.yaml"
        assert load_model(file).schedule == "0 6 * * *"
        assert load_model(file).archive
        assert "# A news robot." in file.read_text()
        studio.run("blog", file.read_text())
    assert studio.admin.get("/api/models/blog/records").json()["total"] == 8


def test_a_survey_keeps_the_rules_of_trust_and_says_why_it_has_no_robot(studio, serve, monkeypatch):
    site = serve({"/": "<p>Nothing here</p>"})

    def refusal():
        answer = studio.admin.post("/api/robots", json={"url": site.url})
        assert answer.status_code == 400
        return answer.json()["detail"]

    with monkeypatch.context() as patch:
        patch.setattr(studio.host, "private_networks", tuple)
        assert "PAGEMODEL_ALLOW_PRIVATE" in refusal()
    assert site.visits == []
    assert "No articles were found" in refusal()
    assert list(studio.host.folder.iterdir()) == []


def test_a_wrong_address_is_explained_in_plain_words(studio, serve, monkeypatch):
    def refusal(url):
        return studio.admin.post("/api/robots", json={"url": url}).json()["detail"]

    site = serve({})
    assert refusal(f"{site.url}nwes").startswith(f"The site has no page at {site.url}nwes (HTTP 404). Check")
    assert refusal(site.url.removeprefix("http://")).endswith("if it has no HTTPS, begin the address with http://")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        assert refusal(f"http://127.0.0.1:{port}/").endswith(f"takes no connection on port {port} (Connection refused)")


def test_a_reload_keeps_the_address_and_says_that_it_stopped_the_survey(studio, browser, monkeypatch):
    monkeypatch.setattr(visitor, "RATE", "1/m")
    with Blog(stories=8) as blog:
        browser.open("/robots/new")
        browser.find(".address input").send_keys(f"{blog.url}\n")
        browser.sees("Reading page")
        browser.driver.refresh()
        browser.sees("“Looking for articles…” was stopped")
        assert browser.find(".address input").get_property("value") == blog.url
        browser.click("Find its articles")
        browser.click("Stop")
        browser.until(lambda: not browser.all(".job"))
        browser.driver.refresh()
        browser.find(".address input")
        assert not browser.all("#toasts p")


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" news.example ", "https://news.example/"),
        ("news.example:8443/sport", "https://news.example:8443/sport"),
        ("news.example/?from=https://other.example", "https://news.example/?from=https://other.example"),
        ("HTTP://News.example/a b", "http://news.example/a%20b"),
        ("https://news.example/?q=${secret.key}", "https://news.example/?q=$%7Bsecret.key}"),
    ],
)
def test_an_address_is_taken_as_people_type_it(typed, url):
    assert typed_address(typed) == url


@pytest.mark.parametrize("typed", ["", "the daily news", "file:///notes.txt", "https://me:word@news.example/"])
def test_what_is_no_plain_web_address_is_refused(typed):
    with pytest.raises(UsageError, match=r"not a web address|Leave the login out"):
        typed_address(typed)
