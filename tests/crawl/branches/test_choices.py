import json

import pytest

from pagemodel.crawl.branches.branch import NO_STATE, Branch
from pagemodel.crawl.branches.choices import (
    CrawlPage,
    CustomChoice,
    FileByClick,
    Link,
    PageOfList,
    TableRow,
    choice_from_json,
    essence_of,
)
from pagemodel.crawl.lists.position import ListPosition

URL = "https://shop.example/a"
START = {"id": "ab", "order": [0, 2], "labels": ["start"], "root": "cd"}
FIRST_RELEASE_PAGE = {"number": 2, "list": "ab", "labels": [], "read": ["ef"], "met": [["k", None, ""]], "open": URL}
STORED = [
    (Link, {"url": URL}),
    (Link, {"url": URL, "link text": ""}),
    (Link, {"url": URL, "spellings": [f"{URL}#1", f"{URL}#2"], "link text": "Axe"}),
    (Link, {"url": f"{URL}#1", "is_route": True}),
    (FileByClick, {"url": None}),
    (TableRow, {"row": 0}),
    (CrawlPage, {"url": URL, "path": [], "crawl": START, "wanted": False}),
    (CrawlPage, {"url": URL, "path": [3], "crawl": START, "wanted": True, "redirected": True, "formerly": "x"}),
    (PageOfList, FIRST_RELEASE_PAGE),
    (CustomChoice, {"custom": {"url": 1, "number": None}}),
]


@pytest.mark.parametrize(("kind", "stored"), STORED)
def test_a_stored_branch_is_written_back_as_it_was(kind, stored):
    text = json.dumps(["id", [0], "", 1, [], stored, {}, [], None, None, NO_STATE.digest, [], {}, 0, 0])
    branch = Branch.from_json(text, lambda _: NO_STATE)
    assert type(branch.choice) is kind
    assert branch.to_json() == text
    assert branch.link == stored.get("url")


def test_engines_may_differ_in_a_links_text_and_in_how_they_walked():
    assert essence_of(Link(URL, text="2 minutes ago")) == essence_of(Link(URL, text="3 minutes ago"))
    assert essence_of(Link(URL)) != essence_of(Link(URL + "b"))
    page = choice_from_json(FIRST_RELEASE_PAGE)
    assert essence_of(page) == essence_of(choice_from_json(FIRST_RELEASE_PAGE | {"met": [], "walk": {"walker": "w"}}))
    assert essence_of(page) != essence_of(choice_from_json(FIRST_RELEASE_PAGE | {"open": None}))


def test_each_try_of_a_page_starts_from_the_same_position():
    choice = choice_from_json(FIRST_RELEASE_PAGE)
    ListPosition.from_choice(choice).walk.feeds.noisy.append("/api")
    assert ListPosition.from_choice(choice).walk.feeds.noisy == []
