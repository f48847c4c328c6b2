"""Suggest tries its draft in a browser, and says what it is unsure of."""

from types import SimpleNamespace

import pytest

from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.loop import run_briskly
from pagemodel.crawl.session import cursor_after
from pagemodel.model import parse_model
from pagemodel.model.locators import Selector
from pagemodel.model.yaml_writer import as_yaml
from pagemodel.store.files import FolderFiles
from pagemodel.suggest._doubts import _about_page_sizes
from pagemodel.suggest._featured import with_featured
from pagemodel.suggest._lists import ItemList
from pagemodel.suggest._omissions import title_above, unread_rarity, unread_value
from pagemodel.suggest._pagination import skips_pages
from pagemodel.suggest._trials import Trial
from pagemodel.suggest.drafts import suggest_draft
from pagemodel.suggest.findings import DoubtKind, LoginNeeded
from pagemodel.suggest.page import suggest_steps
from pointing import NAMES, each, page, select
from sites import html

WAY = 'site: {rate: 1000/s}\ntimeout: 1s\nsteps: [goto: "${input}"]'
CARD = '<li class="book"><h3>{name}</h3><p class="price">{price}</p></li>'
LOGIN = (
    '<form><p><label>Name</label><input name="user"></p><p><label>Password</label><input type="password"></p></form>'
)
GROWING_PANE = """
const pane = document.querySelector("#pane");
const more = () => {
  for (let left = 9; left && pane.children.length < 27; left--) {
    pane.insertAdjacentHTML("beforeend", `<li><h3>Book ${pane.children.length}</h3><p>$${left}</p></li>`);
  }
};
pane.onscroll = () => pane.scrollTop + 2 * pane.clientHeight > pane.scrollHeight && more();
more();
"""


@pytest.fixture
def draft_of(serve, webdriver, tmp_path):
    surroundings = Surroundings(webdriver=lambda: webdriver, files=FolderFiles(str(tmp_path)))

    async def ignore(progress):
        pass

    async def drafted(url):
        async with cursor_after(parse_model(WAY), url, surroundings) as cursor:
            return await suggest_draft(cursor, ignore)

    return lambda routes: run_briskly(drafted(serve(routes).url))


def test_a_field_that_a_later_page_lacks_is_optional(draft_of):
    bare = CARD.replace('<p class="price">{price}</p>', "")
    second = f"<ul>{each(CARD, [4, 5])}{each(bare, [6])}</ul>"
    draft = draft_of({"/": f'<ul>{each(CARD, range(4))}</ul><a href="/2">Next</a>', "/2": second})
    assert draft.steps[-1] == {
        "extract": {"title": "h3", "price": {"css": ".price", "type": "number", "optional": True}}
    }
    assert (draft.records, draft.has_ended, draft.doubts) == (7, True, [])


def test_a_featured_item_that_the_first_page_is_short_of_is_read(read):
    title = '<h2><a rel="bookmark" href="/n/{n}">{name}</a></h2>'
    story = f'<article class="entry">{title}<div><p>{{price}}</p></div></article>'
    featured = '<aside><article><h2 class="lead"><a href="/n/0">Alder bench</a></h2><p>$3.50</p></article></aside>'
    bodies = [f"{featured}<main>{each(story, [1, 2, 3])}</main>", f"<main>{each(story, range(3, 7))}</main>"]
    views = [SimpleNamespace(document=page(body)) for body in bodies]
    listed = ItemList(Selector("css", ".entry"))
    steps = with_featured(listed, Trial(listed.steps([views[0].document]), views))
    records = read(f'<html lang="en">{bodies[0]}', as_yaml(steps)).records
    assert [(record["title"], record["price"]) for record in records] == [(NAMES[n], n + 3.5) for n in range(4)]
    assert with_featured(listed, Trial(steps, [views[0], views[0]])) is None


def test_a_pane_that_grows_is_scrolled(draft_of):
    draft = draft_of({"/": html('<ul id="pane" style="height: 200px; overflow: auto"></ul>', GROWING_PANE)})
    assert draft.steps[0] == {"paginate": {"scroll": "#pane"}}
    assert (draft.records, draft.doubts) == (27, [])


def test_it_is_unsure_of_a_list_whose_rest_it_cannot_reach(draft_of):
    draft = draft_of({"/": f"<main><p>Showing 1 to 7 of 90 results</p><ul>{each(CARD)}</ul></main>"})
    assert DoubtKind.SHOWS_MORE in [doubt.kind for doubt in draft.doubts]


@pytest.mark.parametrize(
    ("sizes", "is_short"), [([9, 10, 10, 3], True), ([9, 10], True), ([10, 10, 3], False), ([7, 9, 8, 6], False)]
)
def test_a_short_first_page_is_noticed(sizes, is_short):
    trial = Trial([], records=[[{}] * size for size in sizes])
    assert bool(list(_about_page_sizes(trial))) == is_short


def test_a_login_form_is_no_list():
    with pytest.raises(LoginNeeded):
        suggest_steps(page(f"<h1>Log in</h1>{LOGIN}"))


def numbered(current, last=9):
    shown = [n for n in range(1, last + 1) if abs(n - current) <= 2]
    links = (f"<b>{n}</b>" if n == current else f'<a href="?p={n}">{n}</a>' for n in shown)
    return page(f'<div class="pager">{" ".join(links)}</div>')


@pytest.mark.parametrize(
    ("pages", "has_ended", "skips"),
    [([1, 2, 3], False, False), ([1, 6], False, True), ([1, 9], True, True)],
    ids=["in turn", "five at a time", "to the last"],
)
def test_a_pager_that_jumps_is_noticed(pages, has_ended, skips):
    assert skips_pages(list(map(numbered, pages)), has_ended=has_ended) == skips


@pytest.mark.parametrize(
    ("item", "unread"),
    [
        ("<li x><b>{name}</b> <i>{price}</i></li>", "$3.50"),
        ("<a x><b>{name}</b></a> {price}", "$3.50"),
        ("<li x><b>{name}</b> <i>Buy now</i></li>", None),
    ],
    ids=["in the item", "after it", "a caption"],
)
def test_a_value_without_a_field_is_noticed(item, unread):
    assert unread_value(select(page(f"<div>{each(item)}</div>"), "[x]"), {"name": "b"}) == unread


@pytest.mark.parametrize(
    ("part", "unread"),
    [("<i>Sold out</i>", "Sold out"), ("<button>Notify me</button>", None), ("<a>Edit</a>", None), (", Tags:", None)],
)
def test_a_value_that_one_item_has_is_noticed(part, unread):
    items = each("<li x><b>{name}</b> <a>View</a></li>") + f"<li x><b>Hazel box</b> {part}</li>"
    assert unread_rarity(select(page(f"<ul>{items}</ul>"), "[x]"), {"name": "b"}) == unread


@pytest.mark.parametrize("heading", ["<h2>", '<h2 class="lead">'])
def test_a_featured_item_above_the_list_is_noticed(heading):
    story = '<article><h2><a href="/news/{n}">{name}</a></h2></article>'
    featured = each(story.replace("<h2>", heading), [0])
    document = page(f'<h1><a href="/">News</a></h1><aside>{featured}</aside><div>{each(story, [1, 2])}</div>')
    assert title_above(select(document, "div > article")).text == NAMES[0]
    assert title_above(select(document, "article")) is None
