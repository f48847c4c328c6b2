import html as markup

import pytest

from pagemodel.store.judging.causes import gist
from sites import html, links

MODEL = """
    retries: 0
    timeout: 1s
    steps:
      - goto: ${input}
      - follow: a
      - extract:
          name: h1
          price: {css: .price, type: int}
"""
NASTY = """<img src=x onerror="window.ran=1"><script>window.ran=1</script>"""


def item(visit):
    number = visit.number
    if number >= 27:
        return html("gone", status=404 if number == 27 else 410)
    return f'<h1>item</h1><p class="price">{number if number < 2 else f"{number} or {number + 1}"}</p>'


@pytest.fixture
def failed(studio, serve):
    site = serve({"/": links(f"/item/{n}" for n in range(30)), "/item/*": item})
    return studio.run("shop", MODEL, site).run


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("the item “A “big” lamp” is no longer on the page", "the item “Desk” is no longer on the page", True),
        ('field `a`: "1 or 2" holds 1, 2', 'field `a`: "3" or 4,5 or 6" holds 3, 4.5, 6', True),
        ("the request for https://a.test/x?y=1 failed", "the request for http://b.test/ failed", True),
        ("cdn.a.test is not an allowed host", "b.test is not an allowed host", True),
        ("nothing matches `[id=kettle]`", "nothing matches `[id=lamp]`", True),
        ("the script failed: no row 'a' in r8f3a2", "the script failed: no row 'b c' in 77", True),
        ("field `price1`: nothing matches `.p`", "field `price2`: nothing matches `.p`", False),
        ("HTTP 404", "HTTP 503", False),
        ("field `a`: no date in “x”", "field `a`: no number in “x”", False),
    ],
)
def test_causes_are_one_where_only_a_url_a_number_or_a_value_differs(one, other, alike):
    model = "extract: {a: '[id=${input}]', price1: .p, price2: .p}"
    assert (gist(one, model) == gist(other, model)) == alike


def test_failures_come_grouped_with_the_largest_group_first(studio, failed):
    found = studio.viewer.get(f"/api/runs/{failed}/failures").json()
    assert [(group["count"], group["varies"]) for group in found["groups"]] == [(25, True), (2, False), (1, False)]
    assert (found["total"], found["may_retry"], found["may_edit"]) == (28, False, False)
    group = found["groups"][0]
    assert [line["text"].strip() for line in group["source"] if line["number"] == group["line"]] == [
        "price: {css: .price, type: int}"
    ]

    pages = [studio.viewer.get(f"/api/runs/{failed}/failures/{group['id']}?offset={n}").json() for n in (0, 20)]
    branches = [branch for page in pages for branch in page["branches"]]
    assert [branch["choices"][-1] for branch in branches] == [f"/item/{n}" for n in range(2, 27)]
    assert branches[0]["debug"] == f"pagemodel debug {failed} {branches[0]['branch']}"
    assert branches[0]["log"].startswith(f"/dags/pagemodel.shop/runs/manual__{failed}/tasks/")
    assert "2 or 3" in studio.viewer.get(studio.origin + branches[0]["html"]).text
    task = branches[0]["log"].rpartition("/")[2]
    totals = [studio.viewer.get(f"/api/runs/{failed}/failures?task={name}").json()["total"] for name in (task, "9.9")]
    assert totals == [28, 0]


def test_a_retry_takes_the_right_to_run(studio, failed):
    assert (studio.viewer.post(f"/api/runs/{failed}/retry").status_code, studio.host.calls) == (403, [])
    assert studio.admin.post(f"/api/runs/{failed}/retry").json() == {"page": f"/pagemodel/runs/{failed}"}
    assert studio.host.calls == [("retry", "pagemodel.shop", f"manual__{failed}")]


def test_the_screen_shows_a_page_full_of_markup_as_pixels_and_text(studio, serve, browser):
    site = serve({"/": links(["/item"]), "/item": f'<h1>x</h1>{NASTY}<p class="price">{markup.escape(NASTY)} 2</p>'})
    run = studio.run("shop", MODEL, site, engine="browser").run
    browser.open(f"/runs/{run}/failures")
    browser.find(".branch h2", "<img src=x")
    editor = browser.find("a", "Open in the editor").get_attribute("href")
    assert editor == f"{studio.url}/editor?model=shop&run={run}&branch={browser.find('dd code').text.split()[-1]}"

    browser.find("button.shot").click()
    browser.until(lambda: browser.find("dialog img").get_property("naturalWidth") > 1000)
    browser.click("Close")
    browser.click("Saved HTML")
    browser.find("dialog pre", "<script>window.ran=1</script>")
    assert (
        browser.all("main script, dialog script, img[src=x]"),
        browser.driver.execute_script("return window.ran"),
    ) == ([], None)
    browser.click("Close")
    browser.click("Retry")
    browser.click("Retry now")
    browser.until(lambda: studio.host.calls)
