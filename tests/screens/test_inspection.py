"""Failures, repairs, records and browsers."""

from tests.studio.test_sessions import MODEL as WATCHED
from tests.studio.test_sessions import held_crawl

from databases import History, items
from sites import html, links

LONG = "catalogue/lighting-and-electrical/" + "a_very_long_name_" * 5
FAILING = """
    retries: 0
    timeout: 1s
    steps:
      - goto: ${input}
      - follow: a
      - extract:
          name: h1  # the heading of the page, which is the only place that has the whole name of the product in it
          price: {css: .price, type: int}
"""
SHOP = """
    engine: http
    retries: 0
    steps:
      - goto: %s
      - each: li
      - extract:
          name: .name
          price: {css: .price, type: int}
"""
PRICES = {"Amber lamp": 120, "Birch stool": 235, "Cedar desk": 340, "Delta sofa": 455, "Ember rug": 560}


def test_failures(gallery, studio, serve):
    def item(visit):
        if visit.number == 3:
            return html("gone", status=404)
        return f'<h1>Lamp {visit.number}</h1><p class="price">{visit.number} or 9</p>'

    site = serve({"/": links(f"/{LONG}/{n}" for n in range(4)), "/catalogue/*": item})
    gallery.open("/runs/{run}/failures", run=studio.run("shop", FAILING, site, engine="browser").run)
    gallery.look("failures-full", "3 branches with")
    gallery.dialog("failures-retry", "Retry")
    gallery.dialog("failures-screenshot", "", "button.shot")
    gallery.dialog("failures-html", "Saved HTML")
    gallery.look_unanswered("failures-unanswered")


def test_no_failures(gallery, database):
    history = History(database, "shop")
    history.run(items(1))
    gallery.open("/runs/{run}/failures", run=history.plan.run)
    gallery.look("failures-empty", "No branch has failed")
    gallery.open("/runs/{run}/failures", run="unknown")
    gallery.look("refusal", "There is no such run")


def test_repair(gallery, studio, serve):
    def design(item):
        site.routes["/"] = "".join(f"<li>{item.format(*row)}</li>" for row in PRICES.items())

    def look_for_repair():
        gallery.open("/models/{model}/repair", model="shop")
        gallery.browser.click("Look for a repair")

    site = serve({})
    design('<b class="name">{}</b> <i class="price">${}</i>')
    studio.run("shop", SHOP % site.url)
    gallery.open("/models/{model}/repair", model="shop")
    gallery.look("repair-start", "Look for a repair")
    look_for_repair()
    gallery.look("repair-empty", "Nothing to repair")
    design('<b class="name">{}</b>')
    look_for_repair()
    gallery.look("repair-failed", "No repair was found")
    design('<b class="title">{}</b> <i class="cost">${}</i>')
    look_for_repair()
    gallery.look("repair-full", "Apply 2 changes")
    gallery.browser.click("Apply 2 changes")
    gallery.look("repair-saved", "Saved shop.yaml")


def test_records(gallery, database):
    gallery.open("/models/{model}/records", model="shop")
    gallery.look("records-empty", "no current records")
    history = History(database, "shop")
    for price in (120, 135.5, 99, 99):
        lamp = {"id": "lamp", "price": price, "url": f"https://shop.example/{LONG}", "tags": ["brass", "desk"]}
        history.run([lamp, *items(*range(5))])
    gallery.open("/models/{model}/records", model="shop")
    gallery.look("records-full", "6 records")
    gallery.look_unanswered("records-unanswered")
    gallery.open("/models/{model}/records?key=lamp", model="shop")
    gallery.browser.find(".chart svg")
    gallery.look("record-full", "Over time")
    gallery.open("/models/{model}/records?key=unknown", model="shop")
    gallery.look("record-failed", "has never had a record")


def test_browsers(gallery, studio, serve):
    gallery.open("/sessions")
    gallery.look("browsers-empty", "No browser is open")
    gallery.look_unanswered("browsers-unanswered")
    with held_crawl(studio, serve, WATCHED):
        gallery.open("/sessions")
        gallery.browser.click("shop", ".choice")
        gallery.browser.find(".screen img")
        gallery.look("browsers-full", "live")
