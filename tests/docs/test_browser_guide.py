import re

import pytest

from pagemodel.crawl.secrets import Secret
from pagemodel.page.filled import holds
from repository import REPOSITORY
from sites import Reply, as_json, html

PAGE = (REPOSITORY / "docs/guides/browser.md").read_text(encoding="utf-8")
MODELS = dict(re.findall(r"^## ([^\n]+)\n(?:(?!^## ).)*?```yaml\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
RECORDS = {
    "The data that a page fetches": [{"id": 1, "stock": 10}, {"id": 2, "stock": 20}],
    "Uploads": [{"received": "prices.csv template.csv"}],
    "Dates": [{"heading": "Trains on 10.4.2026"}],
    "Screen, language and place": [{"store": "Berlin"}],
}
OFFERS = """let n = 0;
(q('.more').onclick = async () => {
  await (await fetch('/api/offers/' + ++n)).json(); q('.more').hidden = n == 2 })()"""
CALENDAR = """const shown = new Date(2026, 0);
const draw = (months = 0) => {
  shown.setMonth(shown.getMonth() + months);
  const length = new Date(shown.getFullYear(), shown.getMonth() + 1, 0).getDate();
  q('div').innerHTML = `<button onclick=draw(-1)>‹</button><button onclick=draw(1)>›</button>
    <p>${shown.toLocaleDateString('en', {month: 'long', year: 'numeric'})}</p>`
    + Array.from({length}, (_, n) => `<i onclick=pick(${n + 1})>${n + 1}</i>`).join(' ');
};
const pick = day => {
  q('input').value = [day, shown.getMonth() + 1, shown.getFullYear()].join('.');
  q('h1').textContent = 'Trains on ' + q('input').value;
};
q('input').onclick = () => draw();"""
NEARBY = "navigator.geolocation.getCurrentPosition(at => q('h1').textContent = at.coords.latitude > 52 && 'Berlin')"
CONVERT = """<a class=template href=/template.csv>Template</a>
<form method=post action=/converted enctype=multipart/form-data><input type=file name=f multiple><button>Go</button>"""
ROUTES = {
    "/offers": html("<button class=more>More</button>", OFFERS),
    "/api/offers/*": lambda visit: as_json({"offers": [{"id": visit.number, "stock": 10 * visit.number}], "total": 2}),
    "/convert": CONVERT,
    "/template.csv": Reply("sku", type="text/csv"),
    "/converted": lambda visit: "<h1>" + " ".join(re.findall('filename="(.*)"', visit.body)),
    "/trains": html("<h1></h1><input id=day readonly><div></div>", CALENDAR),
    "/nearby": html("<h1></h1>", NEARBY),
}


@pytest.mark.parametrize("title", sorted(MODELS.keys() - {"Proxies"} | RECORDS.keys()))
def test_example(title, crawl, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "uploads").mkdir()
    (tmp_path / "uploads/prices.csv").write_text("sku,price")
    found = crawl(MODELS[title].replace("https://site.example/", serve(ROUTES).url), engine="auto")

    assert [failure.cause for failure in found.failures] == found.faults == []
    assert found.records == RECORDS[title]


def test_the_example_of_proxies(crawl, serve):
    site, working, dead = serve({}), serve(ROUTES), serve({})
    dead.close()
    text = MODELS["Proxies"].replace("https://site.example/", site.url)
    text = text.replace("one.example:3128", f"127.0.0.1:{working.port}")
    text = text.replace("two.example:1080", f"127.0.0.1:{dead.port}")
    found = crawl(text, engine="http", secrets=lambda _: Secret("sesame"))
    assert (found.column("link"), site.visits) == (["Template"], [])


def test_the_table_of_masks():
    rows = re.findall(r"^\| `(.+)` \| `(.+)` \| (passes|fails) \|$", PAGE, re.MULTILINE)

    assert len(rows) == 5
    assert all(holds(held, wanted) == (verdict == "passes") for wanted, held, verdict in rows)
