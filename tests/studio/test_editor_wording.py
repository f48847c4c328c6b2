"""What the editor says of a page, on pages that need no browser."""

import json

from analysts import analyst_at_work
from sites import html, moved

SECRET = "Zq7-long-password"


def test_a_shortened_text_shows_no_start_of_a_secret(serve):
    cards = "".join(f"<li class=card><b>Item {number}</b></li>" for number in range(3))
    gift = f"<li class='card gift'><b>{'x' * 53} {SECRET}</b></li>"
    site = serve({"/": html(f"<div><h1>{'x' * 32} {SECRET}</h1></div><ul>{cards}{gift}</ul>")})
    with analyst_at_work(password=SECRET) as analyst:
        steps = [{"wait": "h1"}, {"each": ".card:not(.gift)"}]
        state = analyst.open({"goto": f"{site.url}#${{secret.key}}"}, *steps).state
    said = json.dumps([state["facts"], state["verdict"]])
    assert said.count("x ${sec") == 2
    assert SECRET[:3] not in said


def test_a_pager_of_numbers_behind_a_login_is_called_that(serve):
    def listing(visit):
        number = int(visit.query.get("p", 1))
        rows = "".join(f"<li>Item {number}.{row}</li>" for row in range(3))
        return html(f"<ul>{rows}</ul><nav><span>{number}</span>{'<a href=/?p=2>2</a>' * (number == 1)}</nav>")

    site = serve({"/in": moved("/"), "/": listing})
    with analyst_at_work() as analyst:
        analyst.open({"paginate": {"next": "a[href*='p=']"}}, {"each": "li"}, setup=[{"goto": f"{site.url}in"}])
        state = analyst.show(pages=5).state
    assert state["facts"]["steps.0"]["thing"] == "the page numbers"
    assert "the pager offers no next page" in state["verdict"]["text"]


def test_the_link_that_a_table_brings_along_is_mentioned(serve):
    rows = "".join(f"<tr><td><a href=/p/{number}>Lamp {number}</a><td>{number}0" for number in range(1, 5))
    site = serve({"/": html(f"<table><thead><tr><th>Name<th>Price<tbody>{rows}</table>")})
    with analyst_at_work() as analyst:
        analyst.open({"goto": site.url}).click_text("20").take("table")
    assert analyst.state["records"][0]["url"] == f"{site.url}p/1"
    assert "The field url has the link" in analyst.remark


def test_an_odd_value_that_is_shortened_shows_no_start_of_a_secret(serve):
    prices = [f"${number}.50" for number in range(5)] + [f"{'x' * 32} {SECRET}"]
    site = serve({"/": html("".join(f"<p class=card><b>{price}</b></p>" for price in prices))})
    with analyst_at_work(password=SECRET) as analyst:
        analyst.open({"goto": f"{site.url}#${{secret.key}}"}, {"each": ".card"}, {"extract": {"price": "b"}})
        caution = analyst.cautions["steps.2.price"]
    assert "Unlike the other values: “xxx" in caution
    assert SECRET[:3] not in caution
