import json
from datetime import UTC, datetime, timedelta

import pytest
from lxml import etree

from databases import History, day
from pagemodel.store.delivery import feeds
from pagemodel.store.delivery.notifications import send_notifications
from pagemodel.store.delivery.topics import Interest
from pagemodel.store.delivery.webhooks import Webhook

ATOM = {"a": "http://www.w3.org/2005/Atom"}
FIELDS = "{id: h1, url: a, title: h1, text: p, published: time}"


def story(number, section="sport", text="one two three", days_ago=0):
    published = (datetime.now(UTC) - timedelta(days=days_ago)).date().isoformat()
    url = f"https://news.example/{section}/{number}"
    return {"id": str(number), "url": url, "title": f"Story {number}", "text": text, "published": published}


def publish(history, stories, top=""):
    return history.run(stories, fields=FIELDS, top=f"key: id\nkeep: all\n{top}", on=(datetime.now(UTC) - day(0)).days)


def said(feed, path):
    return etree.fromstring(feed.raise_for_status().content).xpath(path, namespaces=ATOM)


@pytest.mark.parametrize(
    ("interest", "record", "takes"),
    [
        (Interest("Sport"), {"url": "https://x.example/en/sport/1"}, True),
        (Interest("sport"), {"url": "https://sport/transport/1?from=/sport/"}, False),
        (Interest("věda"), {"section": ["Věda", "Svět"]}, True),
        (Interest(keyword="art"), {"text": "A party", "url": "https://x.example/art/"}, False),
        (Interest(keyword="new york"), {"title": "NEW\nYork's mayor"}, True),
        (Interest(keyword="選挙"), {"text": "衆議院選挙の結果"}, True),
        (Interest(keyword="solar power"), {"text": "The roof is solar. Power is cheap."}, False),
        (Interest(keyword="solar power"), {"text": "“Is it solar?” Power is cheap."}, False),
        (Interest(keyword="solar power"), {"text": "Going solar\n\nPower is cheap."}, False),
        (Interest(keyword="solar power"), {"tags": ["solar", "power"]}, False),
        (Interest(keyword="solar power"), {"text": "It is solar. Power is cheap. A solar-power plant."}, True),
        (Interest(keyword="uk prices"), {"text": "It is sold in the UK. Prices vary."}, False),
        (Interest(keyword="St Louis"), {"text": "In St. Louis"}, True),
        (Interest(keyword="john f kennedy"), {"text": "John F. Kennedy"}, True),
        (Interest(keyword="u.s. troops"), {"text": "Some U.S. troops left."}, True),
        (Interest(keyword="Yahoo! News"), {"text": "As Yahoo! News said"}, True),
        (Interest(keyword="node.js"), {"text": "In Node.js."}, True),
        (Interest(keyword="2026"), {"published": "2 March 2026", "updated": "2026-03-02T08:30:00+01:00"}, False),
        (Interest(keyword="2026"), {"title": "The budget for 2026"}, True),
        (Interest(keyword="US"), {"language": "en-US", "stories": [{"language": "en-US"}]}, False),
        (Interest(keyword="WHO"), {"text": "Those who came"}, True),
        (Interest(keyword="WHO", match_case=True), {"text": "Who came, and who left"}, False),
        (Interest(keyword="WHO", match_case=True), {"text": "The WHO's advice"}, True),
    ],
)
def test_what_a_subscriber_gets(interest, record, takes):
    assert interest.takes(record) is takes


def test_a_feed_has_every_story_once_and_its_address_can_be_ended(studio, database, monkeypatch):
    monkeypatch.setattr(feeds, "PAGE_SIZE", 2)
    history = History(database, "daily")
    publish(history, [story(1), story(2, "arts"), story(3, text="<script>alert(1)</script>\x0b & more")])
    publish(history, [story(4), story(1, text="corrected")])
    assert studio.viewer.post("/api/models/daily/subscriptions", json={}).status_code == 403
    address = (
        studio.origin + studio.admin.post("/api/models/daily/subscriptions", json={"section": "sport"}).json()["path"]
    )

    first = studio.anonymous.get(address)
    assert first.headers["Content-Type"] == "application/atom+xml"
    assert said(first, "a:entry/a:title/text()") == ["Story 4", "Story 3"]
    assert said(first, "a:entry/a:content/text()")[1] == "<script>alert(1)</script> & more"
    second = studio.anonymous.get(*said(first, "a:link[@rel='next']/@href"))
    assert said(second, "a:entry/a:content/text() | a:link[@rel='next']") == ["corrected"]
    found = studio.viewer.get("/api/models/daily/feed?keyword=Corrected")
    assert said(found, "a:entry/a:id/text()") == said(second, "a:entry/a:id/text()")

    [subscription] = studio.viewer.get("/api/models/daily/subscriptions").json()
    assert subscription["id"] not in address
    studio.admin.delete(f"/api/models/daily/subscriptions/{subscription['id']}").raise_for_status()
    assert studio.anonymous.get(address).status_code == 401


def test_every_kind_of_subscriber_can_mind_the_case_of_a_keyword(studio, database, serve):
    hooks, history = serve({"/*": "thanks"}), History(database, "health")
    stories = [story(1, text="Those who came"), story(2, text="The WHO said so")]
    verdict = publish(history, stories, "notify: {webhook: desk, keyword: WHO, match_case: true}")
    send_notifications(database, history.plan, verdict, lambda _: Webhook(name="desk", url=hooks.url, secret="s3"))
    assert [change["key"] for change in json.loads(hooks.visits[0].body)["changes"]] == ["2"]
    made = studio.admin.post("/api/models/health/subscriptions", json={"keyword": "WHO", "match_case": "on"})
    by_address = studio.anonymous.get(studio.origin + made.json()["path"])
    by_query = studio.viewer.get("/api/models/health/feed?keyword=WHO&match_case=true")
    assert said(by_address, "a:entry/a:title/text()") == said(by_query, "a:entry/a:title/text()") == ["Story 2"]


def test_each_webhook_gets_all_that_it_follows(studio, database, serve):
    hooks, history = serve({"/*": "thanks"}), History(database)
    wishes = "[{webhook: sport, section: sport}, {webhook: rare, keyword: zebra}, {webhook: gone}, {webhook: team}]"
    verdict = publish(history, [story(n, "sport" if n % 5 else "arts") for n in range(300)], f"notify: {wishes}")

    def webhook(notify):
        return Webhook(name=notify.name, url=hooks.url + notify.name, secret="s3" * (notify.name != "gone"))

    [problem] = send_notifications(database, history.plan, verdict, webhook)
    assert "gone" in problem
    sport = [json.loads(visit.body) for visit in hooks.asked("/sport")]
    assert [(message["part"], message["last"]) for message in sport] == [(1, False), (2, False), (3, True)]
    assert sorted(int(c["key"]) for message in sport for c in message["changes"]) == [n for n in range(300) if n % 5]
    assert (len(hooks.asked("/rare")), len(hooks.asked("/team"))) == (0, 1)


def test_the_screen_shows_articles_per_day_and_makes_a_feed(studio, database, browser):
    history = History(database, "daily")
    publish(history, [story(1, text="a b"), story(2, text="a b\n\nc d"), story(3, days_ago=2), story(4, days_ago=99)])
    days = studio.viewer.get("/api/models/daily/days?count=3").json()
    assert [(one["articles"], one["mean_words"]) for one in days] == [(1, 3), (0, None), (2, 3)]
    browser.open("/models/daily/articles")
    browser.find("[title$='2 articles']")
    browser.click("New feed")
    browser.click("Make its address")
    assert len(said(studio.anonymous.get(browser.find("[readonly]").get_property("value")), "a:entry")) == 4
    assert "empty so far" not in browser.find("dialog").text


def test_the_newest_articles_are_read_on_the_screen_and_an_empty_feed_is_pointed_out(studio, database, browser):
    history = History(database, "daily")
    stories = [story(n, "2026", f"<b>Text</b> {n}\n\nIts end", days_ago=n * 3 % 7) for n in range(7)]
    publish(history, [own | {"section": "Sport"} for own in stories])
    publish(history, [story(7, "2026", days_ago=99) | {"section": "Arts"}, story(8, text="")])
    browser.open("/models/daily/articles")
    browser.click("Show more")
    assert [title.text for title in browser.all(".reading b")] == [f"Story {n}" for n in (7, 0, 5, 3, 1, 6, 4, 2)]
    browser.click("Story 3")
    assert browser.find(".reading [open] p").text.split() == ["<b>Text</b>", "3", "Its", "end"]

    browser.click("New feed")
    section = browser.find("[name=section]")
    assert [offer.get_property("value") for offer in browser.all("#sections option")] == ["Arts", "Sport"]
    section.send_keys("Sports\n")
    browser.sees("This feed is empty so far")
