import pytest

from pagemodel.content.pagers import onwardness
from pagemodel.model.locators import Selector
from pagemodel.page.parser import parse_response
from pagemodel.selectors.matches import elements
from pagemodel.suggest.clicks import alone, written
from pagemodel.suggest.page import suggest_steps
from pointing import each, ids, page, select

LIST = f"<ul class=results>{each('<li><h3><a href=/p/{n}>{name}</a></h3><b>{price}</b></li>')}</ul>"
LINK = '<a class="btn" href="?p={to}">{to}</a>'
ENTRY = '<li class="page-item"><a class="page-link" href="?p={to}">{to}</a></li>'
# A number, the current number, Previous and Next.
PAGERS = {
    "words": (LINK, "<b>{to}</b>", "<a class=btn href=?p={to}>Previous</a>", "<a x class=btn href=?p={to}>Next</a>"),
    "czech": (LINK, "<b>{to}</b>", "<a href=?p={to}>Předchozí</a>", "<a x href=?p={to}><span>Další</span></a>"),
    "rel": (LINK, "<b>{to}</b>", "<a rel=prev href=?p={to}>-</a>", "<a x rel=next href=?p={to}>+</a>"),
    "arrows": (LINK, "<b>{to}</b>", "<a href=?p={to}>&lt;</a>", "<a x href=?p={to}>&gt;</a><a href=?p=9>&gt;&gt;</a>"),
    "icons": (
        LINK,
        "<b>{to}</b>",
        "<button class=btn><i class=icon-left></i></button>",
        "<button x class=btn><i class=icon-right></i></button>",
    ),
    "numbered label": (
        LINK,
        "<b>{to}</b>",
        '<a aria-label="Previous, page {to}" href=?p={to}><svg></svg></a>',
        '<a x aria-label="Next, page {to}" href=?p={to}><svg></svg></a>',
    ),
    "wrapped": (
        ENTRY,
        "<li class='page-item active'><a>{to}</a></li>",
        "<li class=previous><a href=?p={to}>&larr;</a></li>",
        "<li class=next><a x href=?p={to}>&rarr;</a></li>",
    ),
    "one class for both": (
        LINK,
        "<b>{to}</b>",
        '<button class=previousNext aria-label="Go to previous page"></button>',
        '<button x class=previousNext aria-label="Go to next page"></button>',
    ),
    "numbers only": (ENTRY, "<li class='page-item active'><a class=page-link>{to}</a></li>", "", ""),
    "bare numbers": (LINK, "<span>{to}</span>", "", ""),
}


def list_page(pager, number):
    other, current, previous, following = pager
    parts = [previous.format(to=number - 1)] * (number > 1)
    parts += [(current if n == number else other).format(to=n) for n in range(1, 5)]
    parts += [following.format(to=number + 1)] * (number < 4)
    document = page(f'<main>{LIST}<div class="pagination">{" ".join(parts)}</div></main>')
    return document, select(document, "[x]" if following else f'[href="?p={number + 1}"]')


@pytest.mark.parametrize("pager", PAGERS.values(), ids=PAGERS)
def test_next_holds_on_later_pages_and_is_gone_on_the_last(pager):
    document, [control] = list_page(pager, 1)
    selector = alone(document, (select(document, "[x] *") or [control])[0])
    assert suggest_steps(document)[0] == {"paginate": {"next": written(selector)}}
    for number in (2, 3, 4):
        later, wanted = list_page(pager, number)
        assert ids(elements(later.root, selector)) == ids(wanted), selector


@pytest.mark.parametrize(
    ("control", "step"),
    [
        ("<button>Show 20 more</button>", {"more": {"xpath": "//button[contains(normalize-space(), 'Show')]"}}),
        ('<button class="btn load-more">Mehr laden</button>', {"more": "button.load-more"}),
        ('<button class="next" disabled>Next</button>', {"next": "button.next"}),
        ('<link rel="next" href="?p=2">', {"next": 'link[rel="next"]'}),
        ('<a href="/about">See more</a>', None),
        ('<a href="/forum?page=2">Forum</a>', None),
        ('<div class="carousel"><button class="next">Next</button></div>', None),
    ],
)
def test_other_ways_on(control, step):
    assert suggest_steps(page(f"<main>{LIST}{control}</main>"))[0].get("paginate") == step


@pytest.mark.parametrize(
    ("body", "css"),
    [
        ('<input name="q" hidden><input x id="input-8312" class="w-full" name="q">', '[name="q"]'),
        ('<button class="btn">Reset</button><button class="btn search"><span x>Go</span></button>', ".search"),
    ],
)
def test_a_control_is_named_by_what_lasts(body, css):
    document = page(body)
    assert written(alone(document, select(document, "[x]")[0])) == css


def test_a_link_after_the_last_number_is_no_next_page():
    first = page(f'{LIST}<p class=paginator><span>1</span> <a href="?p=2">2</a> <a href="?all=">Show all</a></p>')
    last = page(f'{LIST}<p class=paginator><a href="?p=1">1</a> <span>2</span> <a href="?all=">Show all</a></p>')
    assert select(last, suggest_steps(first)[0]["paginate"]["next"]) == []


@pytest.mark.parametrize(
    "pager",
    [
        '<a href="?from={title}" x>Next page ({title}, with a long name)</a>',
        '<ul class=pagination><li class=jump-next><a>•••</a></li><li class=next><button x title="Next"></button></ul>',
    ],
    ids=["a remark", "beside a jump"],
)
def test_next_is_known_whatever_stands_by_it(pager):
    control = suggest_steps(page(LIST + pager.format(title="Elm table")))[0]["paginate"]["next"]
    later = page(LIST + pager.format(title="Fir ladder"))
    selector = Selector("css", control) if isinstance(control, str) else Selector(*control.popitem())
    assert ids(elements(later.root, selector)) == ids(select(later, "[x]"))


@pytest.mark.parametrize(
    "pager",
    [
        "<nav><ul><li>Page {n} / 9<li><a x href=/{next}.html>⟩</a><li><a href=/9.html>⟫</a></ul></nav>",
        "<div><span>{n}1–{next}0 of 90</span><button x>›</button></div>",
        '<a x href="?page={next}">Tovább</a>',
        '<a x href="/list/index{next}.html">⇨</a>',
    ],
    ids=["beside the page's number", "beside a range", "another language", "another sign"],
)
def test_next_is_known_by_the_position_beside_it_or_by_its_address(pager):
    control = suggest_steps(page(LIST + pager.format(n=1, next=2)))[0]["paginate"]["next"]
    later = page(LIST + pager.format(n=3, next=4))
    selector = Selector("css", control) if isinstance(control, str) else Selector(*control.popitem())
    assert ids(elements(later.root, selector)) == ids(select(later, "[x]"))


def test_a_wrapper_that_names_both_ways_does_not_hide_next():
    document = page('<div class="prev-next"><a x class="next" href="?p=2"><svg></svg></a></div>')
    assert onwardness(select(document, "[x]")[0].node) > 0


def test_a_link_back_to_the_second_page_is_no_next():
    last = parse_response("http://shop.test/list?page=3", "text/html", f'{LIST}<a href="?page=2">Vissza</a>'.encode())
    assert "paginate" not in suggest_steps(last)[0]
