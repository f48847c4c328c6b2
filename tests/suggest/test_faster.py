import json
import textwrap
from dataclasses import replace

import pytest

from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.loop import run_briskly
from pagemodel.model import parse_model
from pagemodel.store.files import FolderFiles
from pagemodel.suggest.faster import NoOffer, _check, _offer, faster_model
from scripted_shops import APIS, CARD, Api, goods, records_of
from sites import Reply, as_json, html

HEAD = "site: {rate: 1000/s}\nretries: 0\nsteps:\n  - goto: ${input}\n"
PAGER = f"{HEAD}  - paginate: {{next: .next}}\n"
FIELDS = """\
  - each: .item
  - extract:
      name: .name
      url: {css: .name, attr: href}
      price: {css: .price, type: number}
      state: .state
      code: .code
      tags: {css: .tag, all: true}
"""
CARDS = PAGER + FIELDS
NAMES = f"{PAGER}  - each: .item\n  - extract: {{name: .name}}\n"
ROWS = goods(14)
NUMBERED = APIS["number"]


@pytest.fixture
def offer(webdriver, tmp_path):
    def make(text, *inputs):
        surroundings = Surroundings(webdriver=lambda: webdriver, files=FolderFiles(str(tmp_path / "files")))
        return run_briskly(faster_model(parse_model(text), inputs, surroundings))

    return make


@pytest.fixture
def records(crawl):
    """Those of a whole, green run of an offer, with no browser to be had."""

    def run(offered, *inputs):
        crawled = crawl(offered.text, *inputs, engine="auto", driver=None)
        assert not crawled.faults
        return crawled.records

    return run


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[] if kind == "GraphQL" else pytest.mark.long) for kind in APIS]
)
def test_each_way_to_page_gives_the_records_of_a_list_that_has_changed_since(offer, records, serve, kind):
    rows = goods(14, seed=len(kind))
    site = serve(APIS[kind].routes(rows))
    offered = offer(CARDS, site.url)
    assert "14 samples, 7 of them new. Both lists end after 14 items." in offered.text
    rows[:] = goods(27, seed=99)
    assert records(offered, site) == records_of(rows, site.url)


@pytest.mark.long
def test_a_first_page_that_the_server_draws(offer, records, serve):
    first = "".join(f"<li class=item><a class=name>{row['title']}</a></li>" for row in ROWS[:4])
    site = serve(NUMBERED.routes(ROWS, first=first))
    assert records(offer(NAMES, site.url), site) == [{"name": " ".join(row["title"].split())} for row in ROWS]


def item_page(request):
    draw = "q('h1').textContent = p.title.toUpperCase(); q('p').textContent = `${p.maker.name}, ${p.year}`"
    return html("<h1></h1><p></p>", f"{request}.then(r => r.json()).then(p => {{ {draw} }})")


def detail(id_):
    return {"title": f"Piece {id_ * 7}", "maker": {"name": f"Works {id_ % 13}"}, "year": 1000 + id_}


def shown_detail(id_):
    return {"title": f"PIECE {id_ * 7}", "origin": f"Works {id_ % 13}, {1000 + id_}"}


DETAILS = {
    "/detail/*": lambda visit: as_json(detail(visit.number)),
    "/detail": lambda visit: as_json(detail(json.loads(visit.body)["id"])),
}
BY_PATH = "fetch(location.pathname.replace('item', 'detail'))"
BY_BODY = "fetch('/detail', {method: 'POST', body: JSON.stringify({id: +location.pathname.split('/')[2]})})"
READ_DETAIL = "  - extract: {title: h1, origin: p}\n"


@pytest.mark.long
@pytest.mark.parametrize(
    ("entry", "link", "request_"),
    [
        (lambda id_: id_, "/item/${p}", BY_BODY),
        (lambda id_: {"link": f"/item/{id_}"}, "${p.link}", BY_PATH),
        (lambda id_: f"/detail/{id_}", "${p.replace('detail', 'item')}", BY_PATH),
    ],
    ids=["ids", "links to pages", "links to answers"],
)
def test_a_list_with_a_detail_answer_for_each_entry(offer, records, serve, entry, link, request_):
    ids = [row["id"] for row in goods(7)]
    routes = NUMBERED.routes([entry(id_) for id_ in ids], draw=f'`<a href="{link}">open</a>`')
    site = serve(routes | DETAILS | {"/item/*": item_page(request_)})
    offered = offer(f"{PAGER}  - follow: .item a\n{READ_DETAIL}", site.url)
    assert records(offered, site) == list(map(shown_detail, ids))


@pytest.mark.long
def test_items_that_are_clicked_in_one_document(offer, records, serve):
    ids = [row["id"] for row in goods(7)]
    opening = "get('/detail/${p}').then(p => q('h1').textContent = p.title)"
    routes = NUMBERED.routes(ids, draw=f'`<button onclick="{opening}">${{p}}</button>`')
    site = serve(DETAILS | routes | {"/": Reply(routes["/"].body.replace("<ul>", "<h1></h1><ul>"))})
    offered = offer(f"{PAGER}  - each: .item button\n  - click: .\n  - extract: {{title: h1}}\n", site.url)
    assert records(offered, site) == [{"title": detail(id_)["title"]} for id_ in ids]


@pytest.mark.long
def test_pages_without_a_list_are_learnt_from_their_addresses(offer, records, serve, crawl):
    site = serve(DETAILS | {"/item/*": item_page(BY_BODY)})
    offered = offer(HEAD + READ_DETAIL, *(f"{site.url}item/{id_}" for id_ in (11, 25, 37, 42)))
    assert records(offered, f"{site.url}item/501") == [shown_detail(501)]
    assert "no match of" in crawl(offered.text, f"{site.url}other/501", driver=None).cause


@pytest.mark.long
def test_an_input_that_is_typed_goes_into_the_request(offer, records, serve):
    stock = {"": goods(9), "Brno": goods(6, 1), "Nové Město": goods(7, 2), "Zlín": goods(5, 3), "A&B": goods(9, 4)}
    ask = NUMBERED.ask.replace("sort=id", "city=${encodeURIComponent(q('input').value)}")
    routes = Api(ask, lambda _, visit: NUMBERED.answer(stock[visit.query.get("city", "")], visit)).routes([])
    search = "<input onkeydown=\"if (event.key == 'Enter') { number = 0; show() }\"><ul>"
    site = serve(routes | {"/": Reply(routes["/"].body.replace("<ul>", search))})
    steps = f'{site.url}\n  - fill: {{css: input, value: "${{input}}"}}\n  - press: Enter'
    offered = offer(CARDS.replace("${input}", steps).replace("      state: .state\n", ""), "Brno", "Nové Město", "Zlín")
    assert [record["code"] for record in records(offered, "A&B")] == [str(row["id"]) for row in stock["A&B"]]


@pytest.mark.long
@pytest.mark.parametrize("fields", ["name: .name", "name: .name, shelf: {get: url}"])
def test_a_model_that_was_checked_on_one_input_fails_for_another(offer, serve, crawl, fields):
    site = serve(NUMBERED.routes(ROWS[:6]))
    offered = offer(NAMES.replace("name: .name", fields), f"{site.url}?shelf=1")
    assert "no match of" in crawl(offered.text, f"{site.url}?shelf=2", driver=None).cause


@pytest.mark.long
def test_no_part_in_which_the_inputs_differ_is_taken_for_fixed(offer, records, serve):
    def stock(query):
        return goods(6, seed=int(query["a"] + query["b"] + query["c"]))

    ask = NUMBERED.ask.replace("sort=id", "${location.search.slice(1)}")
    site = serve(Api(ask, lambda _, visit: NUMBERED.answer(stock(visit.query), visit)).routes([]))
    urls = [f"{site.url}?a={a}&b={b}&c={c}" for a, b, c in ("147", "247", "157", "148", "257")]
    offered = offer(NAMES, *urls)
    expected = [{"name": " ".join(row["title"].split())} for row in goods(6, seed=148)]
    assert records(offered, urls[3]) == expected


@pytest.mark.long
def test_the_runs_date_stays_a_variable(offer, serve):
    ask = NUMBERED.ask.replace("sort=id", "day=${location.search.slice(1)}")
    site = serve(replace(NUMBERED, ask=ask).routes(ROWS[:6]))
    offered = offer(NAMES.replace("${input}", f"{site.url}?${{run.date-1}}"), "")
    assert "day: '${run.date-1}'" in offered.text


def with_token(rows, visit):
    if visit.headers["Authorization"] != "Bearer k3Jx9Qw7Lm2Zp8Vt":
        return {"error": "who are you?"}
    return NUMBERED.answer(rows, visit)


def sending(options):
    return replace(NUMBERED, ask=NUMBERED.ask.replace("''));", f"''), {options});"))


TOKEN = "{headers: {Authorization: 'Bearer k3Jx9Qw7Lm2Zp8Vt'}}"
REFUSALS = {
    "item 14, `price`": NUMBERED.routes(ROWS, CARD.replace("p.cents", f"(p.id == {ROWS[-1]['id']} ? 1 : p.cents)")),
    "page lists 12 items": replace(NUMBERED, ask=NUMBERED.ask.replace("a.has_more", "number < 2")).routes(ROWS),
    "how `price`": NUMBERED.routes(ROWS, CARD.replace("p.cents", "p.cents * 1.21")),
    "in the page's order": replace(NUMBERED, ask=NUMBERED.ask.replace("a.items", "a.items.toReversed()")).routes(ROWS),
    "a token .`authorization`": replace(sending(TOKEN), answer=with_token).routes(ROWS),
    "would hold a token": NUMBERED.routes(ROWS, CARD.replace('slug}"', 'slug}?token=k3Jx9Qw7Lm2Zp8Vt"')),
    "from the clock": sending("{headers: {'X-From': new Date().toISOString()}}").routes(ROWS),
    "robots.txt": NUMBERED.routes(ROWS) | {"/robots.txt": Reply("User-agent: *\nDisallow: /api", type="text/plain")},
}


@pytest.mark.parametrize(
    "reason", [pytest.param(reason, marks=[] if "item 14" in reason else pytest.mark.long) for reason in REFUSALS]
)
def test_nothing_is_offered_and_the_reason_is_given(offer, serve, reason):
    with pytest.raises(NoOffer, match=reason) as refusal:
        offer(CARDS, serve(REFUSALS[reason]).url)
    assert "k3Jx9" not in str(refusal.value)


@pytest.mark.long
def test_a_pager_that_never_turned_is_not_dropped(offer, serve):
    with pytest.raises(NoOffer, match="only one page"):
        offer(NAMES, serve(NUMBERED.routes(ROWS[:4])).url)


@pytest.mark.long
def test_a_token_that_the_api_does_not_need_is_left_out(offer, serve):
    assert "k3Jx9" not in offer(NAMES, serve(sending(TOKEN).routes(ROWS[:6])).url).text


@pytest.mark.long
def test_the_end_of_a_list_that_is_longer_than_the_samples(offer, serve, monkeypatch):
    monkeypatch.setattr(_offer, "MOST_PAGES", 3)
    rows = goods(30)
    assert "The answers state where the list ends" in offer(NAMES, serve(NUMBERED.routes(rows)).url).text
    silent = serve(APIS["path"].routes(rows))
    assert "The requests end after 30 items" in offer(NAMES, silent.url).text
    monkeypatch.setattr(_check, "MOST_ANSWERS", 5)
    with pytest.raises(NoOffer, match="end is not known"):
        offer(NAMES, silent.url)
    with pytest.raises(NoOffer, match="says that there is more"):
        offer(HEAD + FIELDS, serve(NUMBERED.routes(rows)).url)


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("  - each: li\n  - when: .sale\n", "model.yaml:6: `when: .sale` cannot"),
        ("  - follow: .category\n  - each: li\n", "model.yaml:6: `each: li` cannot"),
        ("  - follow: {css: a, only_new: true}\n", "earlier runs have seen"),
        ('  - fill: {css: input, value: "${secret.KEY}"}\n', "use a secret"),
        ("", "at least three"),
    ],
)
def test_what_samples_cannot_show_is_refused_before_anything_is_fetched(offer, serve, steps, reason):
    site = serve({})
    with pytest.raises(NoOffer, match=reason):
        offer(f"{HEAD}{steps}  - extract: {{name: h1}}\n", site.url)
    assert site.visits == []


def test_the_command_keeps_the_models_keys_and_comments_and_its_file(
    pagemodel, serve, webdriver, monkeypatch, tmp_path
):
    monkeypatch.setenv("PAGEMODEL_WEBDRIVER_URL", webdriver.url)
    site = serve(NUMBERED.routes(ROWS[:6]))
    mine = tmp_path / "mine.yaml"
    text = textwrap.dedent(f"""\
        # Furniture
        site: {{rate: 1000/s}}  # ours
        steps:
          - goto: {site.url}  # the front page
          - paginate: {{next: .next}}
          - each: .item
          - extract:
              # As on the label
              code: {{css: .code, type: int}}  # never reused
              twice: {{compute: code * 2}}

        # Codes are unique
        key: [code]
        """)
    mine.write_text(text)
    assert pagemodel("suggest", "--faster", mine, "--output", mine).status == 2
    assert pagemodel("suggest", site.url, "--faster", mine).status == 2
    assert pagemodel("suggest", "--faster", mine).out == textwrap.dedent(f"""\
        # These requests gave the page's records on 6 samples, 3 of them new. Both lists end after 6 items.
        # Furniture
        site: {{rate: 1000/s}}  # ours
        steps:
          # the front page
          - paginate:
              request: {{url: '{site.url}api', query: {{sort: id, page: '${{page}}'}}}}
              while: {{json: $.has_more}}
          - each: {{json: '$.items[*]'}}
          - extract:
              # As on the label
              # never reused
              code: {{json: $.id, type: int}}
              twice: {{compute: code * 2}}

        # Codes are unique
        key: [code]
        """)
    assert mine.read_text() == text


@pytest.mark.long
def test_suggest_writes_the_faster_model_beside_the_other(pagemodel, serve, webdriver, monkeypatch, tmp_path):
    monkeypatch.setenv("PAGEMODEL_WEBDRIVER_URL", webdriver.url)
    card = '`<h3><a href="/item/${p.id}">${p.title}</a></h3> <p class=price>$${(p.cents / 100).toFixed(2)}</p>`'
    site = serve(NUMBERED.routes(ROWS[:7], card))
    assert pagemodel("suggest", site.url, "--output", "shop.yaml").status == 0
    assert "request" in (tmp_path / "shop-faster.yaml").read_text()
    by_browser = pagemodel("run", "shop.yaml").records
    assert (len(by_browser), pagemodel("run", "shop-faster.yaml").records) == (7, by_browser)
