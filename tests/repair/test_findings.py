from pagemodel.model import parse_model
from pagemodel.page.parser import parse_response
from pagemodel.repair._controls import examine_control
from pagemodel.repair._fields import examine_field
from pagemodel.repair._lists import examine_list
from pagemodel.repair.cases import Case
from pagemodel.repair.slots import slots_of

WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord"]


def page(body, path=""):
    return parse_response(f"https://shop.example/{path}", "text/html", f"<!doctype html><body>{body}".encode()).root


def case(step, old, new):
    model = parse_model(f"steps: [{{goto: 'https://shop.example/'}}, {step}, {{extract: {{url: {{get: url}}}}}}]")
    [slot, *_] = slots_of(model)
    old, new = ([page(body, n) for n, body in enumerate(bodies)] for bodies in (old, new))
    return Case(slot, slot.selector, old, new), model


def cards(template, words=WORDS):
    return "".join(template.format(f'<a href="/p/{word}">{word}</a><i>made of {word}</i>') for word in words)


def test_a_list_leaves_out_teasers_and_advertisements_but_takes_new_items():
    advert = '<div class="tile sponsored"><a href="/p/ad">ad</a><i>buy</i></div>'
    tiles = cards('<div class="tile">{}</div>', ["grove", *WORDS[1:]])
    teasers = cards('<div class="tile">{}</div>', WORDS[2:4])
    new = f'<div class="strip">{teasers}</div><div class="grid">{advert}{tiles}</div>'
    finding = examine_list(case("{each: .card}", [cards('<li class="card">{}</li>')], [new])[0])
    assert (str(finding.selector), finding.sure) == (".grid .tile:not(.sponsored)", True)


def test_a_list_that_would_lose_an_item_to_another_layout_is_not_sure():
    new = f"<header>{cards('<h1>{}</h1>', WORDS[:1])}</header><ul>{cards('<li>{}</li>', WORDS[1:])}</ul>"
    finding = examine_list(case("{each: .card}", [cards('<p class="card">{}</p>')], [new])[0])
    assert "misses “amber" in finding.doubt


def test_two_elements_that_both_fit_the_known_values_leave_the_choice_to_the_user():
    old = [f'<p class="price">{n}00</p>' for n in range(1, 7)]
    new = [f'<p class="left">{n}00</p><p class="right">{n * 100 - (n > 4)}</p>' for n in range(1, 7)]
    finding = examine_field(*case("{extract: {price: .price}}", old, new))
    assert (finding.sure, finding.doubt) == (False, "`.right` fits too, and gives other values")


def test_small_numbers_that_agree_by_chance_are_not_sure():
    old = [f'<p class="rooms">{n}</p>' for n in (1, 2, 3, 2)]
    new = [f'<p class="stars">{n}</p>' for n in (1, 2, 5, 4)]
    assert not examine_field(*case("{extract: {rooms: .rooms}}", old, new)).sure


def test_swapped_columns_are_noticed():
    old = [f"<p><b>{word}</b><b>{word} town</b></p>" for word in WORDS]
    new = [f"<p><b>{word} town</b><b>{word}</b></p>" for word in WORDS]
    finding = examine_field(*case("{extract: {name: 'b:first-child'}}", old, new))
    assert (str(finding.selector), finding.sure) == ("p > b:nth-of-type(2)", True)


def test_a_list_with_no_known_item_left_is_only_guessed():
    new = cards('<li class="tile">{}</li>', ["grove", "harbor", "indigo"])
    finding = examine_list(case("{each: .card}", [cards('<li class="card">{}</li>')], [new])[0])
    assert (str(finding.selector), finding.doubt) == (".tile", "no known item is left to confirm it")


def test_a_field_with_no_known_value_left_is_only_guessed():
    old = [f'<p>Views: <b class="views">{n}00</b></p>' for n in range(1, 4)]
    new = [f'<p>Views: <b class="count">{n}57</b></p>' for n in range(1, 4)]
    finding = examine_field(*case("{extract: {views: .views}}", old, new))
    assert (str(finding.selector), finding.sure) == (".count", False)


def test_next_is_not_mistaken_for_the_link_to_page_two():
    new = '<a class="to" href="/2">2</a> <a class="onward" href="/2">Next</a>'
    finding = examine_control(case("{paginate: {next: .next}}", ['<a class="next" href="/2">Next</a>'], [new])[0])
    assert (str(finding.selector), finding.sure, finding.misleads) == (".onward", True, True)


def test_two_controls_that_are_as_like_the_old_one_leave_the_choice_to_the_user():
    new = '<button class="top">Go</button> <button class="bottom">Go</button>'
    finding = examine_control(case("{click: .go}", ['<button class="go">Go</button>'], [new])[0])
    assert finding.doubt == "another element, “Go”, is as like the old one"
