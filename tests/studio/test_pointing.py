"""What each click and offer writes, on pages that need no browser."""

import pytest

from analysts import analyst_at_work
from pagemodel.errors import UsageError
from pointing import each
from sites import html

CARD = '<div class="card"><h3><a href="/p/{n}">{name}</a></h3><span>{price}</span></div>'
PAGER = '<nav class="pager"><a href="/2">Next</a></nav>'
ROW = '<tr class="{zebra}"><td>{name}</td><td>{price}</td><td>{n}</td></tr>'
HEAD = "<thead><tr><th>Name</th><th>Price</th><th>Stock</th></tr></thead>"


def cards(*parts):
    return f"<main>{''.join(parts)}</main>"


def with_third(card):
    return cards(each(CARD, [0, 1]), each(card, [2]), each(CARD, [3, 4, 5]))


@pytest.fixture
def point_at(serve):
    """Opens the first of some pages, which lie at `/`, `/2` and so on, and runs further steps."""
    with analyst_at_work() as analyst:

        def opened(*pages, steps=()):
            site = serve({f"/{n}" if n > 1 else "/": html(page) for n, page in enumerate(pages, 1)})
            return analyst.open({"goto": site.url}, *steps, timeout="0.1s")

        yield opened


def column(analyst, name):
    return [record[name] for record in analyst.state["records"]]


MARKED = {
    "class": (CARD.replace('"card"', '"card boosted"'), ".card:not(.boosted)", "marks as “boosted”"),
    "attribute": (CARD.replace('"card"', '"card" data-paid'), ".card:not([data-paid])", "marks as “data-paid”"),
    "words": (CARD.replace("<h3>", "<b>Sponsored</b><h3>"), '.card:not(:has(:text-is("Sponsored")))', "say “Spon"),
    "lack": (CARD.replace("<span>{price}</span>", ""), ".card:has(span)", "lack the part"),
    "nothing": (CARD, '.card:not(:has([href="/p/2"]))', "Only the item with “/p/2”"),
}


@pytest.mark.parametrize(("card", "css", "words"), MARKED.values(), ids=MARKED)
def test_an_item_is_left_out_by_what_marks_it_before_or_after_its_list_is_made(point_at, card, css, words):
    analyst = point_at(with_third(card)).click("h3 a").click("h3 a", 2)
    assert words in analyst.notes[0].text
    assert analyst.take_first("each").steps[0] == {"each": css}

    analyst = point_at(with_third(card), steps=[{"each": ".card"}]).click("h3 a", 2).take("leave_out")
    assert analyst.steps == [{"each": css}]
    assert words in analyst.remark

    analyst = point_at(with_third(card), steps=[{"each": ".card"}]).click("h3 a").click("h3 a", 2)
    assert analyst.take_first("leave_out").steps == [{"each": css}]


def test_a_position_is_the_last_resort_and_is_flagged(point_at):
    analyst = point_at(f"<ul>{'<li><b>Same</b> <i>thing</i></li>' * 4}</ul>").click("li").click("li", 2)
    [note] = analyst.notes
    assert note.is_warning
    assert "by its position" in note.text
    assert "by its position" in analyst.take("each").cautions["steps.1"]


def test_a_click_inside_a_selected_card_leaves_it_out_and_another_takes_it_back(point_at):
    analyst = point_at(with_third(MARKED["class"][0])).click(".card").click(".boosted span")
    assert len(analyst.picked.selection.elements) == 5
    assert len(analyst.click(".boosted h3").picked.selection.elements) == 6


def test_a_click_on_another_value_of_the_items_begins_anew(point_at):
    analyst = point_at(f"<table>{HEAD}{each(ROW)}</table>").click("td").click("td", 4)
    assert [element.text for element in analyst.picked.selection.elements][:2] == ["$3.50", "$4.50"]


def test_an_advert_on_a_further_page_is_pointed_out(point_at):
    steps = [{"paginate": {"next": ".pager a"}}, {"each": ".card"}]
    analyst = point_at(cards(each(CARD, [6])) + PAGER, with_third(MARKED["words"][0]), steps=steps)
    assert "advert: it is marked “Sponsored”" in analyst.cautions["steps.2"]


def test_a_field_is_tried_on_further_pages(point_at):
    reduced = CARD.replace("<span>", "<span>−15%</span><span>")
    sold = CARD.replace("<span>{price}</span>", "")
    second = cards(each(CARD, [3]), each(reduced, [4]), each(sold, [5]))
    analyst = point_at(cards(each(CARD, range(3))) + PAGER, second).click(".pager a").take_first("next")
    analyst.click("span").take_first("each").show(pages=2)
    assert column(analyst, "price") == [3.5, 4.5, 5.5, 6.5, 7.5, None]


@pytest.mark.parametrize(
    ("card", "before"),
    [
        (CARD, "<span>−15%</span>"),
        (CARD.replace("<span>", '<span class="price">'), '<span class="price old">$9</span>'),
    ],
    ids=["a badge", "an old price"],
)
def test_a_field_is_corrected_when_the_pager_comes_after_it(point_at, crawl, card, before):
    second = cards(each(card, [3]), each(card.replace("</h3>", f"</h3>{before}"), [4]), each(card, [5]))
    analyst = point_at(cards(each(card, range(3))) + PAGER, second).click("span").take_first("each")
    analyst.click(".pager a").take_first("next")
    assert "further pages too: price" in analyst.remark
    assert crawl(analyst.text, engine="http").column("price") == [3.5, 4.5, 5.5, 6.5, 7.5, 8.5]


def test_a_list_is_corrected_when_the_pager_comes_after_it_and_still_leaves_out(point_at, crawl):
    boosted = MARKED["class"][0]
    second = cards(
        each(CARD, [3]), each(CARD.replace('"card"', '"card-new"'), [4]), each(boosted, [5]), each(CARD, [6])
    )
    analyst = point_at(cards(each(CARD, [0, 1]), each(boosted, [2])) + PAGER, second)
    analyst.click("span").click(".boosted span").take_first("each").click(".pager a").take_first("next")
    assert crawl(analyst.text, engine="http").column("price") == [3.5, 4.5, 6.5, 7.5, 9.5]


def test_a_new_pager_changes_no_selector_that_reads_the_further_pages(point_at):
    steps = [{"each": "main > div"}, {"extract": {"name": "div h3", "price": {"css": "h3 ~ span"}}}]
    analyst = point_at(cards(each(CARD, range(3))) + PAGER, cards(each(CARD, [3, 4])), steps=steps)
    assert analyst.click(".pager a").take_first("next").steps[1:] == steps


def test_an_item_without_a_name_or_a_title_is_not_passed_over(serve, crawl):
    item = CARD.replace('div class="card"', "li").replace("</div>", "</li>")
    items = [each(item, range(4))]
    site = serve({"/": lambda _: html(f"<ul>{''.join(items)}</ul>")})
    with analyst_at_work() as analyst:
        analyst.open({"goto": site.url}, retries=0).click("span").take_first("each")
    items.append("<li>Oak desk <span>$20</span></li>")
    assert crawl(analyst.text, engine="http").column("price") == [3.5, 4.5, 5.5, 6.5, 20]


def test_odd_and_missing_values_are_shown_and_corrected_by_pointing(point_at):
    reduced = CARD.replace("<span>", '<span class="off">−15%</span><span>')
    analyst = point_at(with_third(reduced), steps=[{"each": ".card"}, {"extract": {"price": "span", "off": ".off"}}])
    analyst.show(choices={"steps.1": "Cedar chest −15%$5.50"})
    assert "Unlike the other values: “−15%”" in analyst.cautions["steps.2.price"]
    assert "missing in 5 of the 6" in analyst.cautions["steps.2.off"]
    del analyst.data["steps"][2]["extract"]["off"]
    analyst.show([2], aim={"field": "price"}).click(".off + span").take_first("mend").show()
    assert column(analyst, "price") == ["$3.50", "$4.50", "$5.50", "$6.50", "$7.50", "$8.50"]
    assert not analyst.cautions


def test_columns_are_taken_by_their_headings(point_at):
    table = f"<table>{HEAD}{each(ROW, range(3))}</table>"
    for cell in ("td", "th"):
        analyst = point_at(table).click(cell).take_first("table")
        assert analyst.state["records"][1] == {"name": "Birch stool", "price": 4.5, "stock": 1}

    analyst = point_at(table).click("td").take("each").click("td", 4).take_first("extract")
    columns = {"name": "Name", "price": {"heading": "Price", "type": "number"}}
    assert analyst.steps == [{"table": {"css": "table", "columns": columns}}]


def test_a_part_of_a_cell_is_tried_on_the_data_rows_alone(point_at):
    table = f"<table>{HEAD}{each(ROW.replace('{name}', '{name} <b>{zebra}</b>'))}</table>"
    analyst = point_at(table).click("td", 1).take("each").click("b").take_first("extract")
    assert list(analyst.steps[1]["extract"].values()) == ["b"]
    assert not analyst.cautions


def test_a_value_beside_its_item_is_a_field_of_that_item(point_at):
    terms = each("<dt>{name}</dt><dd>{price}</dd>", range(3))
    analyst = point_at(f"<dl>{terms}</dl>", steps=[{"each": "dt"}]).click("dd").take_first("extract")
    assert column(analyst, "price") == [3.5, 4.5, 5.5]


def test_a_button_in_a_tables_last_row_loads_more(point_at):
    more = "<tr><td colspan=3><button>Load more</button></td></tr>"
    analyst = point_at(f"<table>{HEAD}{each(ROW, range(3))}{more}</table>").click("td").take_first("table")
    assert analyst.click("button").offers[0].action == "more"


def test_a_tables_row_is_left_out_by_a_condition(point_at):
    rows = each(ROW, [0, 1]) + each(ROW.replace("{zebra}", "paid"), [2]) + each(ROW, [3])
    table = f"<table>{HEAD}{rows}</table>"
    before = point_at(table).click("td").click(".paid td").take_first("each").steps
    analyst = point_at(table).click("td").take("each").click(".paid td").take("leave_out")
    assert analyst.steps[1:] == before[1:] == [{"when": {"absent": ":scope.paid"}}]
    assert column(analyst, "name") == ["Alder bench", "Birch stool", "Damson shelf"]


def test_tags_are_one_list_even_from_an_item_that_has_one(point_at):
    tagged = [CARD.replace("</div>", '<a class="tag">oak</a>' * count + "</div>") for count in (1, 3, 0)]
    page = cards(*(each(card, [n]) for n, card in enumerate(tagged)))
    analyst = point_at(page, steps=[{"each": ".card"}]).click(".tag").take_first("all")
    assert column(analyst, "tags") == [["oak"], ["oak"] * 3, []]


@pytest.mark.parametrize("message", ["Nothing matches “{}”.", "Sorry, we've found no <b>{}</b> here", "0 hits for {}"])
def test_no_results_is_known_by_its_words_whatever_was_searched(serve, crawl, message):
    def page(visit):
        query = visit.query["q"]
        return html("<p>Try later</p>" if query == "error" else f"<p>{message.format(query)}</p>")

    site = serve({"/": page})
    with analyst_at_work() as analyst:
        analyst.open({"goto": f"{site.url}?q=${{input}}"}, {"each": ".card"}, input="zebra", timeout="0.1s", retries=0)
        analyst.click("p").take_first("empty")
    assert not crawl(analyst.text, "unicorn", engine="http").failures
    assert "does not show" in crawl(analyst.text, "error", engine="http").cause


@pytest.mark.parametrize("message", ["{} results", "Results ({})", "<b>{}</b>&nbsp;<i>results</i>", "検索の結果{}件"])
def test_a_count_means_no_results_only_at_zero(serve, crawl, message):
    site = serve({"/": lambda visit: html(f"<p>{message.format(visit.query['n'])}</p>")})
    with analyst_at_work() as analyst:
        analyst.open({"goto": f"{site.url}?n=${{input}}"}, {"each": ".card"}, input="0", timeout="0.1s", retries=0)
        analyst.click("p").take_first("empty")
    assert not crawl(analyst.text, "0", engine="http").failures
    assert "does not show" in crawl(analyst.text, "10", engine="http").cause


@pytest.mark.parametrize(
    "stated",
    ["{}", "{} results", "Showing 1 to 3 of {} entries", "{} Treffer, Seite 1", "<a>1</a> <a>2</a> {} products"],
)
def test_a_run_fails_short_of_the_total_that_was_pointed_at(point_at, crawl, stated):
    first = f'<div id="sum">{stated.format(120)}</div>{cards(each(CARD, range(3)))}{PAGER}'
    analyst = point_at(first, cards(each(CARD, [3])), steps=[{"each": ".card"}, {"extract": {"name": "h3"}}])
    with pytest.raises(UsageError, match="First click what leads to more"):
        analyst.click("#sum").take("total")
    analyst.show().click(".pager a").take_first("next").click("#sum").take("total")
    assert "states 120 items" in analyst.remark
    assert "120" in crawl(analyst.text, engine="http").cause


def test_of_a_pagers_numbers_only_the_next_leads_on(point_at):
    numbers = '<p class="paginator"><span class="this-page">1</span> <a href="/2">2</a> <a href="/3">3</a></p>'
    analyst = point_at(cards(each(CARD)) + numbers, cards(each(CARD, [0])))
    with pytest.raises(UsageError, match="skip pages"):
        analyst.click_text("3").take("next")
    assert "+ a" in analyst.show().click_text("2").take_first("next").steps[0]["paginate"]["next"]


def test_a_pop_ups_button_is_first_offered_for_closing_it(point_at):
    analyst = point_at('<div class="cookie-notice"><p>We bake.</p><button>Agree</button></div>')
    assert analyst.click("button").offers[0].label == "This closes a pop-up"


def test_a_list_in_a_box_of_its_own_is_scrolled_there(serve, webdriver):
    script = """const add = () => q('ul').children.length < 9 && [1, 2, 3].forEach(() =>
        q('ul').insertAdjacentHTML('beforeend', `<li style="height: 90px">Row ${q('ul').children.length}</li>`));
        q('#box').onscroll = add; add()"""
    body = '<div id="box" style="height: 150px; overflow: auto"><ul></ul></div><p style="height: 3000px">Terms</p>'
    site = serve({"/": html(body, script)})
    with analyst_at_work(webdriver) as analyst:
        analyst.open({"goto": site.url}).click("li").take_first("each").click("li").take("scroll_box").show(pages=5)
    assert analyst.state["record_count"] == 9
