import gzip
from datetime import date

import pytest

from answer_files import INVOICE, XLSX, pdf, workbook
from sites import Reply, html, links

CSV = 'Ort;Miete\r\nKöln;1.250,50\r\n"Halle; Saale";640\r\n'
RENTS = [{"town": "Köln", "rent": 1250.5}, {"town": "Halle; Saale", "rent": 640}]
BOOK = workbook(
    Rents=[["Rents"], [], ["Ort", "Miete"], ["Köln", 1250.5], ["Halle; Saale", 640]], Notes=[["Note"], ["x"]]
)
XLS = "application/vnd.ms-excel"
ATTACHED = {"Content-Disposition": "attachment"}
LOGIN = "<title>Sign in</title><table><tr><td>Name<td><input><tr><td>Password<td><input type=password></table>"


def table(keys=""):
    return f"- table: {{css: ., columns: {{town: ort, rent: {{heading: Miete, type: number}}}}, {keys}}}"


ANSWERS = {
    "byte-order mark": Reply(CSV.encode("utf-8-sig"), type="text/csv", headers=ATTACHED),
    "UTF-16 with tabs": Reply(CSV.replace("Ort;", "Ort\t").replace("n;", "n\t").replace('";', '"\t').encode("utf-16")),
    "stated charset": Reply(CSV.encode("cp1252"), type="text/csv; charset=iso-8859-1"),
    "wrong charset": Reply(CSV.encode(), type="text/plain; charset=iso-8859-1"),
    "as Excel's": Reply(f"Rents, 2026\n{CSV};\n\n", type=XLS),
    "as HTML": Reply(CSV.encode(), type="text/html"),
    "HTML as Excel's": Reply("<table><tr><th>Ort<th>Miete<tr><td>Köln<td>1250,5<tr><td>Halle; Saale<td>640", type=XLS),
    "gzipped": Reply(gzip.compress(CSV.encode()), type="application/gzip"),
    "workbook": Reply(BOOK, type=XLSX),
    "workbook as text": Reply(BOOK, type="text/csv"),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_file_however_it_is_served(read, name):
    assert read(ANSWERS[name], table()).records == RENTS


def test_every_way_to_a_file_in_a_browser(read):
    page = html(
        "<a id=link href=/book>x</a> <a id=saved href=/rents download>x</a> <a id=bare href=/bare>x</a>"
        "<form method=post action=/book><button id=form>x</button></form> <button id=script>x</button>",
        f"""q('#script').onclick = () => Object.assign(document.createElement('a'),
            {{href: URL.createObjectURL(new Blob([{CSV!r}])), download: 'rents.csv'}}).click()""",
    )
    more = {"/book": ANSWERS["workbook"], "/rents": ANSWERS["stated charset"], "/bare": ANSWERS["as HTML"]}
    clicks = [f"[click: '#{name}']" for name in ("link", "saved", "bare", "form", "script")]
    found = read(page, f"- fork: [[goto: /rents], {', '.join(clicks)}]\n{table()}", engine="browser", more=more)
    assert (found.failures, found.records) == ([], RENTS * 6)


@pytest.mark.parametrize("engine", ["http", "auto"])
def test_a_file_that_answers_a_request(read, engine):
    steps = f"- request: {{url: /export, form: {{kind: xlsx}}}}\n{table()}"
    assert read("<p>x</p>", steps, engine=engine, more={"/export": ANSWERS["workbook"]}).records == RENTS


def test_an_encoding_is_never_guessed(read):
    answer = Reply("Ort;Miete\nŘíčany;1".encode("cp1250"), type="text/csv")
    assert "set `encoding`" in read(answer, table()).cause
    assert read(answer, table("encoding: windows-1250")).column("town") == ["Říčany"]


def test_a_workbooks_numbers_and_dates_are_read_in_any_locale(read):
    rows = [["n", "day"], [1.125, date(2026, 3, 4)], ["1.125", "04.03.26"]]
    answer = Reply(workbook(A=[["n", "day"], [0, 0]], B=rows), type=XLSX)
    columns = "{n: {heading: n, type: number}, day: {heading: day, type: date, format: '%d.%m.%y'}, text: n}"
    found = read(answer, f"- table: {{css: ., sheet: b, columns: {columns}}}", top="locale: de")
    assert found.records == [{"n": n, "day": "2026-03-04", "text": "1.125"} for n in (1.125, 1125)]
    assert "name one with `sheet`" in read(answer, "- table: .").cause


def test_without_columns_every_one_is_text_and_equal_rows_stay(read):
    found = read(Reply("id,,id\n01,a,2\n01,a,2\n", type="text/csv"), "- table: .")
    assert found.records == [{"id": "01", "column 2": "a", "id 2": "2"}] * 2


def test_a_bad_row_fails_alone_and_the_others_lead_on(read):
    answer = Reply("url,n\n/a,1\n/a,many\n", type="text/csv")
    steps = "- table: {css: ., columns: {url: url, n: {heading: n, type: int}}}\n- goto: ${url}\n- extract: {h: h1}"
    found = read(answer, steps, more={"/a": "<h1>A</h1>"})
    assert (found.records, "“many”" in found.cause) == ([{"url": "/a", "n": 1, "h": "A"}], True)


def test_a_spreadsheets_error_is_no_number_and_a_sum_is_warned_of(read):
    answer = Reply("a,n\nx,#DIV/0!\nTotal,1\n", type="text/csv")
    found = read(answer, "- table: {css: ., columns: {n: {heading: n, type: number, optional: true}}}")
    assert found.column("n") == [None, 1]
    assert "looks like a sum" in found.noted("warning").pop()


def test_a_row_that_is_broken_in_two_is_warned_of(read):
    found = read(Reply("a,b,c\n1,two\nlines,3\n4,5,6\n", type="text/csv"), "- table: .")
    assert "line 2 has fewer cells" in found.noted("warning").pop()


def test_files_as_the_pages_of_a_list(read):
    def page(visit):
        rows = {"1": "a,1\nb,2\n", "2": "c,3\n"}.get(visit.query["page"], "")
        return Reply(f"name,n\n{rows}", type="text/csv")

    found = read("<p>x</p>", "- paginate: {url: '/list?page=${page}'}\n- table: .", more={"/list": page})
    assert found.column("name") == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (LOGIN, "came a login form"),
        (Reply(LOGIN, type="text/csv"), "came markup"),
        (Reply("Please log in.", type="text/plain"), "no single column `ort`"),
        (Reply("", type="text/csv"), "empty"),
        (Reply('Ort;Miete\n"Köln;1\n', type="text/csv"), "line 2"),
        (Reply(BOOK[:-100], type=XLSX), "cannot be read as a workbook"),
    ],
    ids=["login", "login as CSV", "words", "empty", "cut text", "cut workbook"],
)
def test_what_comes_in_place_of_the_file_is_red(read, answer, words):
    assert words in read(answer, table("optional: true")).cause


def test_a_workbook_is_not_read_as_a_blank_page(read):
    assert "`table: .` reads it" in read(ANSWERS["workbook"], "- extract: {text: .}").cause


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_crawl_skips_files_and_follow_reads_them(read, engine):
    more = {"/a": Reply(INVOICE, type="application/pdf"), "/b": Reply(BOOK, type="application/octet-stream")}
    steps = "- crawl: {depth: 1}\n- follow: a[href='/a']\n- extract: {title: {get: title}}"
    found = read(links(more), steps, engine=engine, more=more)
    assert (found.column("title"), found.report.skipped) == (["March invoice"], {"not a page": 2})


def test_a_pdf_is_a_page(read):
    steps = """
    - extract: {number: {label: Invoice no}, total: {label: Total, type: number}}
    - each: .page
    - extract: {page: {attr: data-number, type: int}, text: .}
    """
    found = read(Reply(INVOICE, type="application/octet-stream"), steps)
    assert found.records[1] == {"number": "A-17", "total": 1250, "page": 2, "text": "Pay <b>soon</b> or never."}


def test_digits_that_a_pdf_sets_apart_are_not_one_number(read):
    price = [(50, 700, "Price: $19"), (95.1, 704, "99", 7)]
    weight = [(50, 650, "Weight: 1.250"), (111.7, 654, "2", 7), (119, 650, "kg")]
    cells = [(50, 600, "Big anvil"), (150, 600, "12"), (166, 600, "250,50")]
    steps = """
    - extract:
        price: {label: Price, type: number}
        weight: {label: Weight, type: number}
        cells: {css: "div:last-child span", all: true}
        lines: {xpath: count(//p), type: int}
    """
    [record] = read(Reply(pdf([*price, *weight, *cells]), type="application/pdf"), steps).records
    assert record == {"price": 19.99, "weight": 1250, "cells": ["Big anvil", "12", "250,50"], "lines": 3}


def test_a_pdf_is_an_article(read):
    [record] = read(Reply(INVOICE, type="application/pdf"), "- article").records
    assert record["text"] == "Invoice no: A-17\n\nTotal 1.250 EUR\n\nPay <b>soon</b> or never."
    assert (record["title"], record["author"], record["language"]) == ("March invoice", "Ann", "de")


LOCK = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (pdf([]), "no text"),
        (pdf([(1, 1, "x")], trailer=LOCK), "encrypted"),
        (INVOICE[:300], "damaged"),
        (LOGIN, "is none"),
    ],
    ids=["scan", "encrypted", "damaged", "login"],
)
def test_a_pdf_that_cannot_be_read_is_red(read, content, words):
    assert words in read(Reply(content, type="application/pdf"), "- extract: {text: .}").cause
