"""The records that Suggest's fields give."""

import pytest

from pagemodel.model.yaml_writer import as_yaml
from pagemodel.suggest.page import suggest_steps
from pointing import NAMES, page

CITIES = ["Brno", "Porto", "Malmö", "Brno", "Plzeň", "Porto", "Zürich"]
TAGS = [["oak"], ["pine", "oak", "sale"], [], ["sale", "pine"], ["oak", "new"], ["new"], ["pine"]]
HEAD = "<tr><th>Name</th><th>City</th><th>Topics</th></tr>"


def filled(template, tag=""):
    rows = enumerate(zip(NAMES, CITIES, TAGS, strict=True))
    return "".join(
        template.format(n=n, name=name, city=city, tags=" ".join(map(tag.format, tags)))
        for n, (name, city, tags) in rows
    )


@pytest.fixture
def records_of(read):
    def run(body):
        steps = as_yaml(suggest_steps(page(body)))
        print(steps)
        crawled = read(f'<html lang="en">{body}', steps)
        assert not crawled.faults
        return crawled.records

    return run


def columns_of(records):
    return [[record[name] for record in records] for name in records[0]]


@pytest.mark.parametrize(
    ("holder", "tag", "name"),
    [
        ("<p>{tags}</p>", '<a class="tag" href="/t/{0}">{0}</a>', "tags"),
        ('<ul class="categories">{tags}</ul>', '<li><a href="/t/{0}">{0}</a></li>', "categories"),
        ("<div>{tags}</div>", "<span>{0}</span>", "tags"),
        ("<p>Tags: {tags}</p>", '<a rel="tag" href="/t/{0}">{0}</a>,', "tags"),
        ("{tags}", '<span class="badge bg-{0} colour">{0}</span>', "badges"),
        ("<div>{tags}</div>", '<div class="Chip-root"><span class="Chip-label">{0}</span></div>', None),
    ],
    ids=["named", "in a named list", "unnamed", "after a label", "in colours", "wrapped"],
)
def test_tags_are_one_list_field(records_of, holder, tag, name):
    records = records_of(filled(f"<article><h2>{{name}}</h2><address>{{city}}</address>{holder}</article>", tag))
    assert columns_of(records) == [NAMES, CITIES, TAGS]
    assert name is None or name in records[0]


@pytest.mark.parametrize("cell", ["<span>{}</span>", '<div class="cell">{}</div>'])
def test_columns_that_look_alike_are_no_list(records_of, cell):
    row = cell.format("{name}") + cell.format("{city}")
    assert columns_of(records_of(f"<main>{filled(f'<div class=line>{row}</div>')}</main>")) == [NAMES, CITIES]


@pytest.mark.parametrize(
    "inside",
    [
        "<a>{name}</a> {city}",
        "<a>{name}</a> — {city}",
        "<b>{name}</b>, {city}",
        "<a>{name}</a> ({city})",
        "{name}<br>{city}",
        "{name} - {city}",
        "{name} · {city}",
        "<h2>{name}</h2><p>City: {city}</p>",
        "<h2>{name}</h2><p><b>City:</b> {city}</p>",
        "<h2>{name}</h2><p>In stock | City: {city}</p>",
        "<label>{name}</label><small>{city}</small><button>Buy</button>",
    ],
)
def test_values_that_share_a_text_get_a_field_each(records_of, inside):
    records = records_of(f"<main><ul>{filled(f'<li>{inside}</li>')}</ul></main>")
    assert sorted(columns_of(records)) == [NAMES, CITIES]
    assert "City" not in inside or "city" in records[0]


@pytest.mark.parametrize("stripes", [("ItemOdd", "ItemEven"), ("pale", "grey"), ("done", "done", "waiting")])
def test_stripes_and_states_leave_no_item_out(records_of, stripes):
    rows = filled('<div class="STRIPE"><b>{name}</b> <span>{city}</span></div>')
    for stripe in stripes * 4:
        rows = rows.replace("STRIPE", stripe, 1)
    assert columns_of(records_of(f"<main>{rows}</main>")) == [NAMES, CITIES]


def test_a_column_whose_heading_is_out_of_view_has_a_field(records_of):
    head = "".join(f'<div role="columnheader" col-id="{name}">{name.title()}</div>' for name in ("lot", "name"))
    cells = "".join(f'<div role="gridcell" col-id="{name}">{{{name}}}</div>' for name in ("name", "city"))
    rows = filled(f'<div role="row"><div role="gridcell" col-id="lot">{{n}}</div>{cells}</div>')
    records = records_of(f'<div role="grid"><div role="row">{head}</div><div>{rows}</div></div>')
    assert records[1] == {"lot": 1, "name": NAMES[1], "city": "Porto"}


@pytest.mark.parametrize("badged", [{41}, {3, 17, 58}, set(range(100)) - {41}], ids=["one", "a few", "all but one"])
def test_a_badge_has_a_field_whichever_items_have_it(records_of, badged):
    badges = ["Sale" if n in badged else None for n in range(100)]
    marks = [f'<span class="badge">{badge}</span>' if badge else "" for badge in badges]
    cards = (f"<article>{mark}<h2>Chair {n}</h2><p>${n}.50</p></article>" for n, mark in enumerate(marks))
    assert [record["badge"] for record in records_of(f"<main>{''.join(cards)}</main>")] == badges


def test_a_link_is_named_by_where_it_leads(records_of):
    card = '<article><h2>{name}</h2><p>In <a href="/category/{city}.html">{city}</a></p></article>'
    assert records_of(filled(card))[1]["category"] == "Porto"


def test_a_range_is_one_value(records_of):
    assert "$1 - $19" in records_of(filled("<article><h2>{name}</h2><p>${n} - ${n}9</p></article>"))[1].values()


def test_the_paragraphs_after_a_heading_are_its_fields(records_of):
    records = records_of(f"<main>{filled('<h2><a href=/p/{n}>{name}</a></h2><p>{city}</p><p>No. {n}</p><hr>')}</main>")
    assert columns_of(records)[:2] == [NAMES, CITIES]


def test_a_title_is_not_cut_at_a_sign(records_of):
    records = records_of(filled("<article><h2>{name} | {city}</h2><p>{city}</p></article>"))
    assert records[0] == {"title": "Alder bench | Brno", "text": "Brno"}


def test_a_cell_of_tags_is_a_list(records_of):
    rows = filled("<tr><td>{name}</td><td>{city}</td><td>{tags}</td></tr>", '<span class="badge">{0}</span>')
    assert records_of(f"<table>{HEAD}{rows}</table>")[1] == {"name": NAMES[1], "city": "Porto", "topics": TAGS[1]}


def test_a_cell_is_read_without_its_rows_actions(records_of):
    actions = '<div><a href="/edit/{n}">Edit</a> | <a href="/delete/{n}">Delete</a></div>'
    rows = filled(f"<tr><td><strong>{{name}}</strong>{actions}</td><td>{{city}}</td><td>{{n}}</td></tr>")
    assert records_of(f"<table>{HEAD}{rows}</table>")[1] == {"name": NAMES[1], "city": "Porto", "topics": 1}


def test_a_grid_has_a_field_for_each_heading_and_no_striping_in_its_selector(records_of):
    head = '<div role="row"><div role="columnheader">Name</div><div role="columnheader">City</div></div>'
    cells = '<div role="gridcell">{name}</div><div role="gridcell">{city}</div>'
    rows = filled(f'<div role="row" class="grid-row grid-row-ZEBRA">{cells}</div>')
    for stripe in ("even", "odd") * 4:
        rows = rows.replace("ZEBRA", stripe, 1)
    records = records_of(f'<div role="grid">{head}<div>{rows}</div></div>')
    assert records == [{"name": name, "city": city} for name, city in zip(NAMES, CITIES, strict=True)]
