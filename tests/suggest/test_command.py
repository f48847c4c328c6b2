import pytest

from item_apps import item_app
from pointing import NAMES, each
from sites import Reply, html

CARD = '<li class="book"><h3><a href="/p/{n}">{name}</a></h3><p class="price">{price}</p><button>Buy</button></li>'
ROW = '<tr><td><a href="/p/{n}">{name}</a></td><td>{price}</td><td>00{n}</td></tr>'
COMPONENT = '<x-book><template shadowrootmode="open"><a href="/p/{n}">{name}</a><b>{price}</b></template></x-book>'


@pytest.fixture(autouse=True)
def shared_driver(webdriver, monkeypatch, pagemodel):
    monkeypatch.setenv("PAGEMODEL_WEBDRIVER_URL", webdriver.url)


def test_the_suggested_model_runs_as_it_is(pagemodel, serve, tmp_path):
    first = f'<title>Cheap ${{books}}: all</title><ul>{each(CARD, range(4))}</ul><a href="/2">Next</a>'
    site = serve({"/": first, "/2": f'<ul>{each(CARD, range(4, 7))}</ul><a href="/">Previous</a>'})
    model = tmp_path / "books.yaml"
    assert pagemodel("suggest", site.url, "--output", model).status == 0
    assert "key: [url]\n" in model.read_text()
    assert "      price: {css: .price, type: number}\n" in model.read_text()
    records = [{"title": name, "price": n + 3.5, "url": f"{site.url}p/{n}"} for n, name in enumerate(NAMES)]
    assert pagemodel("run", model, "--engine", "http").records == records


@pytest.mark.parametrize(
    ("body", "last"),
    [
        (
            f"<table><tr><th>Name</th><th>Unit price</th><th>Lot</th></tr>{each(ROW)}</table>",
            {"name": NAMES[6], "unit_price": 9.5, "lot": "006"},
        ),
        (each(COMPONENT), {"title": NAMES[6], "price": 9.5}),
    ],
    ids=["table", "components"],
)
def test_a_list_in_a_frame(pagemodel, serve, crawl, body, last):
    site = serve({"/": '<iframe src="/inner"></iframe>', "/inner": html(body)})
    printed = pagemodel("suggest", site.url).out
    assert "iframe >>> " in printed
    records = crawl(printed).records
    assert (len(records), records[-1]) == (7, last | {"url": f"{site.url}p/6"})


def test_robots_txt_is_obeyed(pagemodel, serve):
    site = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain"), "/": each(CARD)})
    result = pagemodel("suggest", site.url)
    assert (result.status, result.out, [visit.path for visit in site.visits]) == (1, "", ["/robots.txt"])
    assert "robots.txt" in result.err


def test_a_bad_call_fetches_nothing_and_overwrites_nothing(pagemodel, serve, tmp_path):
    site, model = serve({}), tmp_path / "mine.yaml"
    model.write_text("mine")
    calls = {"--force": (site.url, "-o", model), ".yaml": (site.url, "-o", "a.csv"), "web address": ("books",)}
    for advice, arguments in calls.items():
        result = pagemodel("suggest", *arguments)
        assert (result.status, advice in result.err) == (2, True)
    assert (model.read_text(), site.visits) == ("mine", [])


@pytest.mark.long
@pytest.mark.parametrize(("back", "is_opened"), [("right", True), ("reverses the list", False)])
def test_items_that_open_in_place_get_the_way_back_if_it_works(pagemodel, serve, crawl, back, is_opened):
    printed = pagemodel("suggest", serve(item_app(2, 4, back=back)).url).out
    assert ("back: " in printed) == is_opened, printed
    records = crawl(printed).records
    assert len(records) == 8
    assert ("Item 107 after 0" in records[-1].values()) == is_opened, printed
