import pytest

from pagemodel.suggest.fields import guess_field
from pagemodel.suggest.page import suggest_steps, suggested_key
from pointing import each, page, select


def guess(*insides, lang="en", taken=()):
    document = page("".join(f"<article><h2>Item</h2>{inside}</article>" for inside in insides), lang)
    first, *others = select(document, "article")
    return guess_field(first, select(document, "[x]")[0], others, taken)


@pytest.mark.parametrize(
    ("name", "texts", "kind"),
    [
        ("price", ["$12", "$1,300"], "number"),
        ("price", ["$12 - $15", "$3"], None),
        ("stock", ["12", "0"], "int"),
        ("reviews", ["1 review", "1,204 reviews"], "int"),
        ("weight", ["2.5 kg", "3 kg"], "number"),
        ("weight", ["2 kg", "300 g"], None),
        ("lot", ["00123", "45678"], None),
        ("contact", ["+420 601 123 456", "+420 602 000 111"], None),
        ("contact", ["601 123 456", "602 000 111"], None),
        ("version", ["3.10", "3.9"], None),
        ("build", ["1.2.3", "1.10.0"], None),
        ("posted", ["3 March 2025", "14 April 2025"], "date"),
        ("posted", ["2025-03-03 10:00", "2025-04-14 09:30"], "datetime"),
        ("posted", ["3 days ago", "5 days ago"], None),
        ("posted", ["3 March", "14 April"], None),
        ("posted", ["3 March", "14 March"], None),
        ("site", ["https://a.test/", "https://b.test/"], "url"),
    ],
)
def test_a_type_is_given_only_where_every_sample_is_one(name, texts, kind):
    spec = {"css": f".{name}", "type": kind} if kind else f".{name}"
    assert guess(*(f'<span x class="{name}">{text}</span>' for text in texts)) == (name, spec)


def test_a_price_is_read_in_the_pages_language():
    assert guess("<b x>1 299,50 Kč</b>", "<b>15 Kč</b>", lang="cs") == ("price", {"css": "b", "type": "number"})


def test_what_some_items_lack_is_optional_and_not_taken_from_a_neighbour():
    old, new = '<span class="price old">$9</span>', '<span class="price">$7</span>'
    name, spec = guess(old.replace("span", "span x", 1) + new, new)
    assert (name, spec) == ("old_price", {"css": ".old", "type": "number", "optional": True})
    assert guess(new.replace("span", "span x", 1), old + new)[1] == {"css": ".price:not(.old)", "type": "number"}


def test_times_and_pictures_are_read_from_attributes():
    spec = {"css": "time", "attr": "datetime", "type": "date"}
    assert guess('<time x datetime="2025-03-01">Saturday</time>') == ("date", spec)
    assert guess('<img x data-src="/a.png">', taken=["image"]) == ("image_2", {"css": "img", "get": "image"})


def test_a_detail_page_is_read_by_its_labels():
    document = page("<table><tr><th>Colour</th><td>Red</td></tr><tr><th>Floor área:</th><td x>54</td></tr></table>")
    assert guess_field(document, select(document, "[x]")[0]) == ("floor_area", {"label": "Floor área", "type": "int"})


def test_a_definition_is_a_field_of_its_term():
    steps = suggest_steps(page(f"<dl>{each('<dt>{name}</dt><dd>All about the {name}</dd>')}</dl>"))
    assert steps[1] == {"extract": {"term": ".", "description": ":scope + dd"}}


@pytest.mark.parametrize(("link", "key"), [("/p/{n}", ["url"]), ("/p/{zebra}", [])])
def test_only_distinct_links_are_a_key(link, key):
    items = each(f'<li><a href="{link}">{{name}}</a><b>{{price}}</b></li>')
    assert suggested_key(suggest_steps(page(f"<ul>{items}</ul>"))) == key


def test_cents_set_apart_by_style_alone_stay_text():
    assert guess('<p x class="price">$12<sup>99</sup></p>') == ("price", ".price")


def test_a_title_that_is_cut_short_is_read_whole():
    spec = {"css": "a", "attr": "title"}
    assert guess('<a x title="A long winter">A long...</a>', '<a title="Ash">Ash</a>') == ("title", spec)


def test_an_authors_link_is_no_key():
    posts = each('<li><a class="author" href="/u/{n}">user{n}</a><p>I like the {name}</p></li>')
    assert suggested_key(suggest_steps(page(f"<ul>{posts}</ul>"))) == []


@pytest.mark.parametrize("sign", ["was", "previous", "line-through"])
def test_a_former_price_is_named_by_the_signs_that_repair_knows_it_by(sign):
    assert guess(f'<b x class="price {sign}">$9</b>')[0] == "old_price"
