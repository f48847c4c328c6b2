import pytest
import sqlalchemy as sa

from pagemodel.crawl.branches.samples import PAGES_PER_STEP
from pagemodel.store.ledger.samples import GOOD_RUNS
from sites import Reply, html

NAMES = ["Amber lamp", "Birch stool", "Cedar desk", "Delta sofa", "Ember rug", "Fjord vase"]
PRICES = dict(zip(NAMES, [120, 235, 340, 455, 560, 675], strict=True))
BEFORE = {
    "link": '<li><a class="item" href="/item/{n}">{name}</a></li>',
    "next": '<a class="next" href="/?page=2">Next</a>',
    "detail": '<h1>{name}</h1><p class="price">${price}</p>',
}
AFTER = {
    "link": '<div class="css-1x8k2p"><a class="product-link" href="/item/{n}">{name}</a></div>',
    "next": '<a href="/?page=2">2</a> <a rel="next" href="/?page=2">›</a>',
    "detail": '<h2 id="t48151" class="name">{name}</h2><div><b itemprop="price">${price}</b></div>',
}


class Store:
    def __init__(self, serve, pagemodel):
        self.design, self.prices, self.pagemodel = dict(BEFORE), dict(PRICES), pagemodel
        self.site = serve({"/": self._list, "/item/*": self._detail})

    def _list(self, visit):
        links = [self.design["link"].format(n=n, name=name) for n, name in enumerate(self.prices)]
        return "".join(links[3:] if "page" in visit.query else [*links[:3], self.design["next"]])

    def _detail(self, visit):
        name, price = list(self.prices.items())[visit.number]
        return self.design["detail"].format(name=name, price=price, listed=PRICES.get(name))

    def remember(self, price="{css: .price, type: int}", top=""):
        self.file = self.pagemodel.model(
            f"{top}\nkey: name\nsteps:\n- goto: {self.site.url}\n- paginate: {{next: a.next}}  # the pager\n"
            f"- follow: a.item\n- extract:\n    name: h1\n    price: {price}\n"
        )
        self.text, self.records = self.file.read_text(), self.run().records
        return self

    def run(self):
        return self.pagemodel("run", self.file, "--save")

    def repair(self, *options):
        return self.pagemodel("repair", self.pagemodel.name, *options)


@pytest.fixture
def store(serve, pagemodel):
    return Store(serve, pagemodel)


def test_a_shared_file_is_named_in_failures_and_repaired_in_place(store):
    store.file = store.pagemodel.model(f"key: name\nsteps:\n- goto: {store.site.url}\n- use: shared/item.yaml\n")
    shared = store.file.parent / "shared/item.yaml"
    shared.parent.mkdir()
    shared.write_text("- follow: a.item\n- extract:\n    name: h1\n    price: {css: .price, type: int}\n")
    text = store.file.read_text()
    assert store.run().status == 0
    store.design["detail"] = '<h1>{name}</h1><p class="cost">${price}</p>'
    assert f"{shared}:2: extract: name, price (used at {store.file}:" in store.run().err
    assert f"wrote {shared}" in store.repair("--apply").err
    assert (store.file.read_text(), ".cost" in shared.read_text()) == (text, True)


def test_a_redesign_is_repaired_through_steps_that_the_failed_run_never_reached(store):
    store.remember().design = AFTER
    store.prices["Amber lamp"] = 99
    assert store.run().status == 1

    shown = store.repair()
    assert shown.status == 0, shown.out
    assert "-- follow: a.item\n" in shown.out
    assert "+- follow: .product-link\n" in shown.out
    assert 'before: name: "Amber lamp", price: 120\n  after:  name: "Amber lamp", price: 99' in shown.out
    assert store.file.read_text() == store.text

    assert store.repair("--apply").status == 0
    expected = store.text.replace("a.next", """'[rel="next"]'""").replace("a.item", ".product-link")
    assert store.file.read_text() == expected.replace("h1", ".name").replace(".price", """'[itemprop="price"]'""")
    assert store.run().column("price") == list(store.prices.values())
    assert "nothing to repair" in store.repair().err


def test_a_selector_that_took_to_reading_the_former_price_is_found_though_the_run_passed(store):
    store.remember().design["detail"] = '<h1>{name}</h1><s class="price">${listed}</s><p class="price">${price}</p>'
    store.prices |= {"Amber lamp": 99, "Cedar desk": 299}
    assert store.run().status == 0
    assert "reads what looks like a former value" in store.repair("--apply").out
    assert store.run().column("price") == list(store.prices.values())


def test_an_optional_field_that_went_blank_and_held_the_run_is_repaired(store):
    store.remember("{css: .price, type: int, optional: true}", "checks: {min_fill: {price: 90%}}")
    store.design["detail"] = "<h1>{name}</h1><dl><dt>Height</dt><dd>7</dd><dt>Cost</dt><dd>${price}</dd></dl>"
    assert "is held" in store.run().err
    assert store.repair("--apply").status == 0
    assert "price: {label: Cost, type: int, optional: true}" in store.file.read_text()


def test_a_removed_field_is_not_repaired_to_a_lookalike_that_was_always_there(store):
    store.prices |= {"Amber lamp": 99, "Cedar desk": 299}
    store.design["detail"] += '<p class="catalogue">${listed}</p>'
    store.remember().design["detail"] = '<h2 class="name">{name}</h2><p class="catalogue">${listed}</p>'
    store.run()
    result = store.repair("--apply", "--unsure")
    assert result.status == 1
    assert "field `price`: `.price` gives nothing\n  no good candidate" in result.out
    assert store.file.read_text() == store.text.replace("name: h1", "name: .name")


def test_a_candidate_that_no_known_value_confirms_is_written_only_on_request(store):
    store.remember().design["detail"] = '<h1>{name}</h1><p class="price-now">${price}</p>'
    store.prices = {name: price + 1 for name, price in PRICES.items()}
    result = store.repair("--apply")
    assert (result.status, store.file.read_text()) == (1, store.text)
    assert "unsure:  `.price-now`" in result.out
    assert store.repair("--apply", "--unsure").status == 0
    assert store.run().column("price") == list(store.prices.values())


def test_values_that_all_changed_under_a_working_selector_need_no_repair(store):
    store.remember().prices = {name: price + 1 for name, price in PRICES.items()}
    result = store.repair("--apply")
    assert (result.status, store.file.read_text()) == (0, store.text)


def test_nothing_is_written_while_a_lost_pager_would_cut_the_list_short(store):
    store.remember().design = AFTER | {"next": ""}
    result = store.repair("--apply")
    assert (result.status, store.file.read_text()) == (1, store.text)
    assert "`paginate: next` still broken" in result.err


def test_saved_pages_give_candidates_while_the_site_is_away_but_no_sure_ones(store):
    store.remember().design["detail"] = AFTER["detail"]
    store.run()
    store.site.routes = {"/": Reply(status=404)}
    result = store.repair("--apply")
    assert (result.status, store.file.read_text()) == (1, store.text)
    assert "unsure:  `.name` gives 6 of 6 last known values, but the site could not be read" in result.out


def test_without_a_good_run_there_is_nothing_to_go_by(store):
    assert "has no saved run" in store.repair().err
    store.design = AFTER
    result = store.remember().repair()
    assert result.status == 2
    assert "no good run" in result.err


def test_runs_keep_few_pages_and_no_secret(serve, pagemodel, database, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_SECRET_token", "opensesame")
    links = "".join(f'<a href="/item/{n}?t=opensesame">opensesame {n}</a>' for n in range(PAGES_PER_STEP + 4))
    site = serve({"/": links, "/item/*": lambda visit: f"<h1>{visit.target}</h1>"})
    file = pagemodel.model(f"steps:\n- goto: {site.url}?t=${{secret.token}}\n- follow: a\n- extract: {{name: h1}}")
    for _ in range(GOOD_RUNS + 1):
        assert pagemodel("run", file, "--save").status == 0
    query = "SELECT s::text FROM pagemodel.samples s JOIN pagemodel.runs r ON r.id = s.run WHERE r.model = :name"
    with database.connect() as connection:
        kept = list(connection.scalars(sa.text(query), {"name": pagemodel.name}))
    assert len(kept) == GOOD_RUNS * (1 + PAGES_PER_STEP)
    assert not any("opensesame" in row for row in kept)


def test_a_button_and_the_list_that_a_script_draws_are_repaired_in_a_browser(serve, pagemodel, webdriver, monkeypatch):
    def page(button, row):
        script = f"q('button').onclick = () => q('main').innerHTML = {NAMES}.map(name => `{row}`).join('')"
        return html(f'<button class="{button}">Show all</button><main></main>', script)

    monkeypatch.setenv("PAGEMODEL_WEBDRIVER_URL", webdriver.url)
    site = serve({"/": page("show", '<p class="row"><b>${name}</b></p>')})
    steps = f"steps:\n- goto: {site.url}\n- click: .show\n- each: .row\n- extract: {{name: b}}"
    file = pagemodel.model(steps, engine="auto")
    assert pagemodel("run", file, "--save").column("name") == NAMES
    site.routes["/"] = page("reveal", '<div class="entry"><b>${name}</b></div>')
    result = pagemodel("repair", file, "--apply")
    assert result.status == 0, result.out
    assert "- click: .reveal\n- each: .entry\n" in file.read_text()
