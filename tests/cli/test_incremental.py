import pytest

from pagemodel.store.incremental.delivered import LATER_TRIES

FOLLOW = "- follow: {css: a.item, only_new: true}"
LISTINGS = {
    "follow": FOLLOW,
    "each": "- each: {css: li, only_new: true}\n- follow: a",
    "goto": "- each: a.item\n- extract: {link: {attr: href}}\n- goto: {url: '${link}', only_new: true}",
    "crawl": "- crawl: {depth: 1, include: [item], only_new: true}",
}
UNTIL_SEEN = "- paginate: {next: a.next, until: seen}\n"


def runner(pagemodel, shop, listing, top=""):
    model = pagemodel.model(shop.model(top, listing))
    return lambda *more, status=0: "".join(pagemodel("run", model, "--save", *more).column("name", status))


@pytest.mark.parametrize("kind", LISTINGS)
@pytest.mark.parametrize("later", ["dcab", "dc"])
def test_a_failed_link_is_delivered_once_whether_or_not_it_is_still_listed(pagemodel, shop, kind, later):
    run = runner(pagemodel, shop, LISTINGS[kind])
    shop.broken = {"a"}
    assert run(status=1) == "cb"
    shop.broken, shop.listed = set(), later
    assert run() == "da"
    shop.listed = "dcab"
    assert run() == ""
    assert sorted(pagemodel("export", pagemodel.name).column("name")) == list("abcd")


def test_nothing_is_seen_without_save_nor_by_a_held_run_nor_past_the_limit(pagemodel, shop):
    assert runner(pagemodel, shop, FOLLOW, "checks: {min_records: 9}")(status=1) == "cab"
    run = runner(pagemodel, shop, FOLLOW)
    assert run("--limit", "1") == "c"
    assert run() == "ab"
    assert pagemodel("run", f"{pagemodel.name}.yaml").column("name") == list("cab")


def test_a_link_that_has_left_the_list_is_given_up_in_the_end(pagemodel, shop):
    run = runner(pagemodel, shop, FOLLOW)
    shop.broken = {"a"}
    run(status=1)
    shop.listed = "cb"
    for _ in range(LATER_TRIES):
        assert run(status=1) == ""
    assert "gave up on 1 link" in pagemodel("runs", pagemodel.name, "--last", "1").out
    asked = len(shop.site.asked("/item/a"))
    assert run() == ""
    assert len(shop.site.asked("/item/a")) == asked


@pytest.mark.parametrize(("edit", "expected"), [(("h1", "h2"), ["a"]), (("h1}", "h2}\n- find: p"), [])])
def test_a_retry_uses_the_edited_model_if_its_steps_line_up(pagemodel, shop, caplog, edit, expected):
    shop.broken = {"a"}
    runner(pagemodel, shop, FOLLOW)(status=1)
    shop.listed = "c"
    assert pagemodel("run", pagemodel.model(shop.model("", FOLLOW).replace(*edit)), "--save").column("name") == expected
    assert ("the steps have changed" in caplog.text) == (not expected)


def test_until_seen_stops_early_but_not_before_a_gap(pagemodel, shop):
    run = runner(pagemodel, shop, UNTIL_SEEN + FOLLOW)
    shop.listed, shop.per_page, shop.broken = "abcdef", 2, {"page 3"}
    assert run(status=1) == "abcd"
    shop.broken = set()
    assert run() == "ef"
    shop.listed = "zabcdef"
    shop.site.visits.clear()
    assert run() == "z"
    assert [visit.target for visit in shop.site.visits if visit.path == "/"] == ["/", "/?page=2"]


def test_until_seen_alone_does_not_repeat_a_retried_link(pagemodel, shop):
    run = runner(pagemodel, shop, UNTIL_SEEN + "- follow: a.item")
    shop.broken = {"a"}
    run(status=1)
    shop.broken = set()
    assert run() == "cba"


def without_key(pagemodel, shop, listing):
    """Records of the price alone, so that those of different links are equal."""
    model = pagemodel.model(shop.model("", listing) + "- yield: [price]")
    return lambda *more, status=0: len(pagemodel("run", model, "--save", *more).column("price", status))


def stored_prices(pagemodel):
    return sorted(pagemodel("export", pagemodel.name).column("price"))


@pytest.mark.parametrize("kind", LISTINGS)
def test_a_new_link_gives_a_record_though_it_equals_an_earlier_one(pagemodel, shop, kind):
    run = without_key(pagemodel, shop, LISTINGS[kind])
    shop.prices = {"a": 5, "b": 5}
    assert run() == 2
    shop.prices |= {"c": 5, "d": 7}
    assert (run(), run()) == (2, 0)
    assert stored_prices(pagemodel) == [5, 5, 5, 7]


def test_only_new_repeats_no_record_that_was_stored_before_it_or_by_a_failed_try(pagemodel, shop):
    shop.prices = {"a": 5, "b": 5}
    without_key(pagemodel, shop, "- follow: a.item")()
    shop.prices["c"], shop.broken = 5, {"c"}
    early_yield = f"{FOLLOW}\n- extract: {{price: {{css: .price, type: int}}}}\n- yield: [price]\n- find: h1"
    model = pagemodel.model(f"steps:\n- goto: {shop.url}\n{early_yield}".replace("- find", "- goto: ?2\n- find"))
    for _ in range(LATER_TRIES + 2):  # the last time it has been given up, and is new again
        assert pagemodel("run", model, "--save").status == 1
    shop.broken = set()
    assert pagemodel("run", model, "--save").status == 0
    assert stored_prices(pagemodel) == [5, 5, 5]
