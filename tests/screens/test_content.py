"""Articles and feeds, labelling, and corpora."""

import threading

from selenium.webdriver.support.select import Select
from tests.studio.test_classifiers import add_classifier, label_sites
from tests.studio.test_news import publish, story

from corpora import write_warc
from databases import History
from newsrooms import Blog
from pagemodel.corpus import loader
from pagemodel.corpus.loader import load_file
from pagemodel.corpus.sources import file_sources
from pagemodel.studio.jobs import Job
from pagemodel.suggest.news import visitor
from portals import COOKIE_WALL, portal, stories


def test_articles(gallery, studio, database):
    history = History(database, "daily")
    publish(history, [story(0, text="")])
    gallery.open("/models/{model}/articles", model="daily")
    gallery.browser.sees("No phrase stands out")
    gallery.look("articles-empty", "Nobody follows it yet")
    told = enumerate(stories(1, 90), 1)
    publish(history, [story(n, text=text * (1 + n % 7), days_ago=n * n % 29) for n, (_, text) in told])
    studio.admin.post("/api/models/daily/subscriptions", json={"section": "sport", "keyword": "harbour bridge"})
    gallery.open("/models/{model}/articles", model="daily")
    gallery.browser.until(lambda: not gallery.browser.all(".loading"))
    gallery.browser.find(".reading summary").click()
    gallery.look("articles-full", "Articles per day")
    gallery.dialog("articles-end-feed", "End…")
    with gallery.opened("articles-new-feed", "New feed"):
        gallery.look("articles-new-feed", "Keyword")
        gallery.browser.find("[name=section]").send_keys("sprot")
        gallery.browser.click("Make its address")
        gallery.look("articles-feed-address", "it is not shown again")
    gallery.look_unanswered("articles-unanswered")


def test_a_new_robot(gallery, monkeypatch):
    def look_at(address):
        gallery.open("/robots/new")
        gallery.browser.find("input").send_keys(f"{address}\n")

    gallery.open("/robots/new")
    gallery.look("robot-empty", "The site's address")
    look_at("the daily news")
    gallery.look("robot-failed", "not a web address")
    with Blog(stories=16) as blog:
        monkeypatch.setattr(visitor, "RATE", "1/m")
        look_at(blog.url)
        gallery.look("robot-working", "Reading page")
        gallery.browser.click("Stop")
        gallery.browser.until(lambda: not gallery.browser.all(".job"))
    with Blog(stories=16) as blog:
        monkeypatch.setattr(visitor, "RATE", "1000/s")
        look_at(blog.url)
        gallery.look("robot-full", "Keep this robot")


def test_labelling(gallery, serve):
    site = serve({"/": portal(stories(0, 3), after=COOKIE_WALL)})
    gallery.open("/labelling")
    gallery.look("labelling-empty", "No page has been labelled yet")
    gallery.browser.find("input").send_keys("the daily news\n")
    gallery.look("labelling-failed", "not a web address")
    gallery.open("/labelling")
    gallery.browser.find("input").send_keys(f"{site.url}\n")
    gallery.look("labelling-page-full", "Block 1, guessed")
    gallery.open("/labelling")
    gallery.look("labelling-full", "The Harbour Post")
    gallery.dialog("labelling-delete", "Delete")
    gallery.open("/labelling/{page}", page="0" * 12)
    gallery.look("labelling-page-failed", "cannot be shown")


def test_classifiers(gallery, studio, database, monkeypatch):
    browser = gallery.browser
    looked = threading.Event()
    tell = Job.tell

    def tell_and_wait(job, text, done=None, total=None):
        tell(job, text, done, total)
        if done == 10:
            looked.wait(300)

    monkeypatch.setattr(Job, "tell", tell_and_wait)
    label_sites(database, 8)
    add_classifier(studio, "from_saved_pages")
    add_classifier(studio, "damaged", b"half a file")
    studio.write("front", "steps: [{goto: 'https://a.example/'}, {blocks: {classifier: from_saved_pages}}]")
    studio.write("back", "steps: [{goto: 'https://a.example/'}, blocks]")
    gallery.open("/labelling")
    gallery.dialog("classifier-name", "Train a classifier…")
    browser.click("Train a classifier…")
    browser.find("dialog input").send_keys("front_pages\n")
    gallery.look("classifier-training", "round 11 of")
    looked.set()
    gallery.look("classifier-full", "front_pages is trained and saved")
    gallery.dialog("classifier-again", "Train again…")
    gallery.dialog("classifier-delete", "Delete…", ".classifier button")


def test_corpora(gallery, studio, serve, tmp_path, monkeypatch):
    browser = gallery.browser
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PAGEMODEL_CORPUS_URL", raising=False)
    gallery.open("/corpora")
    gallery.look("corpora-empty", "There is no corpus yet")
    gallery.dialog("corpora-no-run", "Load a run…", showing="No finished run has an archive")
    load_file("web", *file_sources(str(write_warc(tmp_path / "a.warc.gz", range(6)))))
    gallery.open("/corpora")
    browser.click("Ask")
    gallery.look("corpora-pages", "6 rows")
    Select(browser.find("#question")).select_by_value("ranks")
    browser.click("Ask")
    gallery.look("corpora-full", "Sites that link to it")
    Select(browser.find("#question")).select_by_value("sql")
    browser.find("input").send_keys("from nowhere\n")
    gallery.look("corpora-failed", "does not exist")
    Select(browser.find("#question")).select_by_value("similar")
    gallery.look("corpora-similar", "Language")

    page = '<meta name=generator content="WordPress 6.4.2"><h1>Lamps</h1><a href="https://maker.example/?utm_id=1">Maker</a>'
    studio.run("shop", "archive: true\nsteps: [{goto: '${input}'}, {extract: {name: h1}}]", serve({"/": page}))
    gallery.dialog("corpora-load", "Load a run…", showing="Into the corpus")
    looked = threading.Event()
    read_pages = loader.read_pages
    monkeypatch.setattr(loader, "read_pages", lambda *given, **more: looked.wait(600) and read_pages(*given, **more))
    browser.click("Load a run…")
    browser.click("Load", "dialog button")
    gallery.look("corpora-loading", "Loading the run into shop")
    looked.set()
    browser.sees("Loaded into shop")
    browser.until(lambda: browser.find("#corpus").get_attribute("value") == "shop")
    Select(browser.find("#question")).select_by_value("technologies")
    browser.click("Ask")
    gallery.look("corpora-loaded", "6.4.2")
    Select(browser.find("#question")).select_by_value("backlinks")
    browser.find("input").send_keys("maker.example/\n")
    gallery.look("corpora-backlinks", "Maker")
