from datetime import datetime

import pytest
from selenium.webdriver import ActionChains

from databases import History, day, items
from sites import Reply

NASTY = """<img src=x onerror="window.ran=1"><script>window.ran=1</script>"""


@pytest.fixture
def history(studio):
    return History(studio.host.engine, "shop")


def keys(studio, **asked):
    return [record["key"] for record in studio.viewer.get("/api/models/shop/records", params=asked).json()["records"]]


def test_search_finds_every_word_in_any_value_but_not_in_the_names_of_fields(studio, history):
    history.run(
        [
            {"id": "a", "price": 1299.5, "name": "Černý čaj", "tags": [{"deep": "50% off"}]},
            {"id": "b", "price": 2, "name": 'A 24" screen (C:\\new)'},
            {"id": "c", "price": None, "name": "black tea, best price"},
        ]
    )
    expected = {
        "": "abc",
        "ČAJ černý": "a",
        "čaj tea": "",
        "299.5": "a",
        "%": "a",
        "price": "c",
        "deep": "",
        "null": "",
    }
    expected |= {'24"': "b", "(c:\\n": "b", ".*": "", "_": "", "';--": "", "ß": ""}
    assert {words: "".join(keys(studio, q=words)) for words in expected} == expected
    assert studio.viewer.get("/api/models/shop/records", params={"q": "\0"}).status_code == 422


def test_pages_give_each_record_once(studio, history):
    history.run(items(*range(120)))
    found, asked = [], {}
    while (page := studio.viewer.get("/api/models/shop/records", params=asked).json())["next"]:
        found += page["records"]
        asked = {"after": page["next"]}
    assert [record["key"] for record in found + page["records"]] == sorted(map(str, range(120)))
    assert (page["total"], page["key_fields"]) == (120, ["id"])


def test_a_record_is_followed_through_its_changes_and_its_removal(studio, history):
    for found in (items(*"abc"), items(*"abc", price=2), items("a"), items(*"ab", price=3), items(*"ab", price=3)):
        history.run(found)
    assert (keys(studio), keys(studio, removed=True), keys(studio, removed=True, q="7")) == (["a", "b"], ["c"], [])

    timeline = studio.viewer.get("/api/models/shop/timeline?key=b").json()
    assert [change["change"] for change in timeline["changes"]] == ["added", "removed", "changed", "added"]
    changed = timeline["changes"][2]
    assert (changed["before"]["price"], changed["after"]["price"], timeline["number_fields"]) == (1, 2, ["price"])
    series = studio.viewer.get("/api/models/shop/series?key=b&field=price").json()
    points = [(datetime.fromisoformat(point["at"]), point["value"]) for point in series["points"]]
    assert points == [(day(1), 1), (day(2), 2), (day(3), None), (day(4), 3)]
    assert datetime.fromisoformat(series["last_seen"]) == day(5)
    removed = studio.viewer.get("/api/models/shop/timeline?key=c").json()
    assert (removed["data"], removed["last_seen"]) == ({"id": "c", "price": 2}, None)
    assert studio.viewer.get("/api/models/shop/timeline?key=z").status_code == 404


def test_a_file_is_given_only_through_a_record_that_has_held_it(studio, serve, browser, tmp_path):
    site = serve({"/": '<h1>k</h1><a href="/a.txt">a</a>', "/a.txt": Reply("<b>old</b>", type="text/plain")})
    model = "key: id\nsteps: [goto: '${input}', extract: {id: h1}, download: {css: a, as: file}]"
    studio.run("shop", model, site)
    sha256 = studio.viewer.get("/api/models/shop/records").json()["records"][0]["data"]["file"]["sha256"]
    site.routes["/a.txt"] = Reply("new", type="text/plain")
    studio.run("shop", model, site)
    assert studio.viewer.get(f"/api/models/other/files/{sha256}?key=k").status_code == 404

    browser.download_to(tmp_path)
    browser.open("/models/shop/records?key=k", "viewer")
    browser.click("a.txt", ".gone a")
    browser.until(lambda: (tmp_path / "a.txt").exists() and (tmp_path / "a.txt").read_text() == "<b>old</b>")


def test_a_record_full_of_markup_is_searched_and_charted_as_text(history, browser):
    for price in (10, 25.5):
        nasty = {"id": NASTY, "price": price, NASTY: [NASTY], "bad": "javascript:window.ran=1", "url": "http://a.test/"}
        history.run([nasty, *items("other")])

    def is_inert():
        outside = {link.get_attribute("href") for link in browser.all("main a:not([href^='/pagemodel'])")}
        ran = browser.driver.execute_script("return window.ran")
        return (outside, browser.all("main img, main script"), ran) == ({"http://a.test/"}, [], None)

    browser.open("/models/shop/records", "viewer")
    browser.sees("2 records")
    browser.find("input").send_keys("onerror")
    browser.sees("Found 1 of 2 records")
    assert is_inert()
    browser.click("History")
    browser.find("figcaption", "25.5")
    assert (browser.find("h1").text, browser.find(".difference").text.split()) == (NASTY, ["10", "→", "25.5"])
    ActionChains(browser.driver).move_to_element(browser.find(".chart circle")).perform()
    browser.find("figcaption b", "10")
    assert is_inert()
