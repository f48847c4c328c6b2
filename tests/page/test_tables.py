import pytest

HEAD = "<thead><tr><th>A<th>B</thead>"
BODY = "<tbody><tr><td>1<td>2<tr><td>3<td>4</tbody>"
ROWS = [{"A": "1", "B": "2"}, {"A": "3", "B": "4"}]
SCROLLER = f"<div><div><div class=sensor></div><div><div><table>{BODY}</table></div></div></div></div>"
LAYOUTS = {
    "plain": (f"<table>{HEAD}{BODY}<tfoot><tr><td>4<td>6</table>", ROWS),
    "plain cells": (f"<table><tr><td>A<td>B{BODY}</table>", ROWS),
    "title": (f"<table><thead><tr><th colspan=2>Title</thead><tr><th>A<th>B{BODY}</table>", ROWS),
    "filters": (f"<table><thead><tr><th>A<th>B<tr><th><select><option>all</select><th></thead>{BODY}</table>", ROWS),
    "blank and repeated": (f"<table>{HEAD}<tr><td><td><tr><th>A<th>B{BODY}</table>", ROWS),
    "split, head twice": (f"<div><table>{HEAD}</table></div><div><table>{HEAD}{BODY}</table></div>", ROWS),
    "split": (f"<div><table>{HEAD}</table></div> <div><table>{BODY}</table></div>", ROWS),
    "split, deep in wrappers": (f"<div><table>{HEAD}</table></div>{SCROLLER}", ROWS),
    "split by an empty element": (f"<table>{HEAD}</table><div class=shadow></div><table>{BODY}</table>", ROWS),
    "spans": (
        "<table><tr><th>A<th>B<th>C<tr><td rowspan=2>1<td colspan=2>2<tr><td>3<td rowspan=0>4<tr><td>5<td>6</table>",
        [dict(zip("ABC", cells, strict=True)) for cells in ("122", "134", "564")],
    ),
    "covered cells are hidden": (
        f"<table>{HEAD}<tr><td rowspan=2>1<td>2<tr><td style='display:none'>1<td>4</table>",
        [{"A": "1", "B": "2"}, {"A": "1", "B": "4"}],
    ),
    "two rows of headings": (
        "<table><tr><th rowspan=2>Town<th colspan=2>Rain<tr><th>May<th>June<tr><th>Brno<td>1<td>2</table>",
        [{"Town": "Brno", "Rain May": "1", "Rain June": "2"}],
    ),
    "blank corner, equal headings": (
        "<table><tr><td><th>A<th>A<tr><th>x<td><td><tr><th>y<td>1</table>",
        [{"column 1": "x", "A": "", "A 2": ""}, {"column 1": "y", "A": "1", "A 2": None}],
    ),
    "row headers only": (
        "<table><tr><th>Size<td>1<tr><th>Age<td>2</table>",
        [{"column 1": "Size", "column 2": "1"}, {"column 1": "Age", "column 2": "2"}],
    ),
    "nested": (
        f"<table>{HEAD}<tr><td>1<td><table><tr><th>x<tr><td>y</table></table>",
        [{"A": "1", "B": "x y"}],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("selector", ["table", "main"])
def test_layout(read, layout, selector):
    markup, rows = LAYOUTS[layout]
    found = read(f"<main>{markup}</main>", f"- table: {selector}")
    assert (found.records, found.faults, found.report.warnings) == (rows, [], [])


def test_a_browser_reads_every_layout_alike(read):
    page = "".join(f"<main>{markup}</main>" for markup, _ in LAYOUTS.values())
    found = read(page, "- each: main\n- table: .", engine="browser")
    assert found.records == [row for _, rows in LAYOUTS.values() for row in rows]


def test_the_table_of_data_finds_its_headings(read):
    found = read(f"<div><table>{HEAD}</table></div>{SCROLLER}", "- table: .sensor + div table")
    assert found.records == ROWS


@pytest.mark.parametrize(
    "before",
    [f"<table>{HEAD}</table><h2>Other</h2>", f"<div><table>{HEAD}</table><table>{BODY}</table></div>"],
    ids=["under another title", "with their own data"],
)
def test_the_headings_of_another_table_are_not_taken(read, before):
    found = read(f"{before}<table id=own><tr><td>C<td>D<tr><td>5<td>6</table>", "- table: '#own'")
    assert found.records == [{"C": "5", "D": "6"}]


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        (f"<table>{HEAD}<tr><td colspan=2>Europe{BODY}</table>", "one cell across"),
        (f"<table>{HEAD}<tr hidden><td>8<td>9{BODY}</table>", "hidden rows"),
        (f"<table>{HEAD}{BODY}</table>" * 2, "only the first"),
    ],
)
def test_what_is_left_out_is_reported(read, markup, words):
    found = read(markup, "- table: table")
    assert found.records == ROWS and words in found.report.warnings[0]


def test_a_button_below_the_rows_gives_no_warning(read):
    found = read(f"<table>{HEAD}{BODY}<tr><td colspan=2><button>Load more</button></table>", "- table: table")
    assert (found.records, found.report.warnings) == (ROWS, [])


def test_a_note_of_no_results_is_no_row(read):
    page = f"<table>{HEAD}<tr><td colspan=2 class=none>No data</table>"
    assert "no data rows" in read(page, "- table: table").cause
    assert read(page, "- table: {css: table, empty: .none}").column("A") == []


@pytest.mark.parametrize(
    ("markup", "heading"),
    [
        ('<i class="q-icon material-icons" aria-hidden=true><span>arrow_upward</span></i>Price', "Price"),
        ("Price <span class=material-symbols-outlined>sort</span>", "Price"),
        ("Price <span class=sort-icon aria-hidden=true>unfold_more</span>", "Price"),
        ("<i class=material-icons>star</i>", "star"),
        ("Price <i>net</i>", "Price net"),
        ("<span class=with-icon>net</span> price", "net price"),
        ("Price <span aria-hidden=true>kg</span>", "Price kg"),
    ],
)
def test_the_name_of_an_icon_is_left_out_of_a_heading_but_not_of_data(read, markup, heading):
    page = f"<table><tr><th>{markup}<tr><td>5 <i class=material-icons>check</i></table>"
    assert read(page, "- table: table").records == [{heading: "5 check"}]


PRICES = """<table><tr><th rowspan=2>Name ▲<th colspan=2>Now<tr><th>Unit price<th>Stock
<tr><td><a href=/a>Axe</a><td>$1,200.50<td>n/a<tr><td><a href=/b>Bow</a><td>ask<td>2</table>"""


def test_columns_pick_rename_and_fail_row_by_row(read):
    steps = """
    - table:
        css: table
        columns:
          name: name
          url: {heading: Name, attr: href}
          price: {heading: Unit price, type: number}
          stock: {heading: Now Stock, type: int, default: 0}
          colour: {heading: Colour, optional: true}
    - extract: {link: a}
    """
    found = read(PRICES, steps)
    assert found.records == [
        {"name": "Axe", "url": "SITE/a", "price": 1200.5, "stock": 0, "colour": None, "link": "Axe"}
    ]
    assert "`price` has no value in “ask”" in found.cause


def test_part_of_a_heading_is_not_that_heading(read):
    found = read(PRICES, "- table: {css: table, columns: {price: Price}}")
    assert not found.records and "Now Unit price" in found.failures[0].cause


def test_yield_of_a_heading_that_is_not_there_fails(read):
    found = read(f"<table>{HEAD}{BODY}</table>", "- table: table\n- yield: [A, C]")
    assert not found.records and "`C` is not set" in found.failures[0].cause


def test_a_table_that_spans_too_far_is_refused(read):
    page = "<table><tr>" + "<td colspan=1000 rowspan=0>x" * 9 + "<tr>" * 5000
    assert "5,000,000 cells" in read(page, "- table: table").cause
