"""A site and its models, from which each release's stored data was made. Neither may change: runs know their text."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import psycopg

from sites import Site, as_json, html, links

PORT = 18743  # stored runs hold the site's address
KEY = "the key of the stored runs"
NUMBERS = range(1, 10)
RECORDS = [{"name": f"Chair {n}", "price": n * 10} for n in NUMBERS]
HEAD = f"site: {{concurrency: 1, rate: 50/s}}\ntimeout: 60s\ninput: http://127.0.0.1:{PORT}/\n"
FIELDS = "{extract: {name: {css: h1, in: page}, price: {css: .price, type: int, in: page}}}"
PAGED = "[{goto: '${input}'}, {paginate: {next: .next%s}}, {follow: {css: li a%s}}, " + FIELDS + "]"
CLICKED = f"[{{goto: '${{input}}app'}}, {{paginate: {{more: .more}}}}, {{each: li}}, {{click: button}}, {FIELDS}]"
CRAWLED = f"[{{goto: '${{input}}'}}, {{crawl: {{depth: 3, include: [item]}}}}, {FIELDS}]"
MODELS = {
    "paged": f"{HEAD}engine: http\nkey: name\nsteps: {PAGED % (', total: .total', '')}",
    "clicked": f"{HEAD}engine: browser\nkey: name\nsteps: {CLICKED}",
    "crawled": f"{HEAD}engine: http\nsteps: {CRAWLED}",
    "incremental": f"{HEAD}engine: http\nkey: name\nsteps: {PAGED % (', until: seen', ', only_new: true')}",
    "archived": f"{HEAD}engine: browser\narchive: true\nkey: name\nsteps: {CLICKED}",
}
# The request during which each model's run was interrupted.
INTERRUPTED_AT = {"paged": "/?page=3", "clicked": "/batch/3", "crawled": "/item/5"}
APP = """let page = 0;
    const show = n => { q('h1').textContent = `Chair ${n}`; q('.price').textContent = n * 10 };
    const load = async () => { const batch = await (await fetch('/batch/' + ++page)).json();
      q('ul').innerHTML += batch.map(n => `<li>Chair ${n} <button onclick="show(${n})">Show</button>`).join('');
      q('.more').hidden = page == 3 };
    q('.more').onclick = load; load()"""


def _on_page(page):
    return list(NUMBERS[page * 3 - 3 : page * 3])


def _listing(visit):
    page = int(visit.query.get("page", 1))
    rows = "".join(f"<li>{links([f'/item/{n}'])}" for n in _on_page(page))
    onward = f'<a class=next href="/?page={page + 1}">Next</a>' * (page < 3)
    return html(f"<b class=total>9</b><ul>{rows}</ul>{onward}", headers={"Set-Cookie": "visit=1"})


ROUTES = {
    "/": _listing,
    "/item/*": lambda visit: f"<h1>Chair {visit.number}</h1><p class=price>{visit.number * 10}</p>",
    "/app": html("<h1></h1><p class=price></p><ul></ul><button class=more>More</button>", APP),
    "/batch/*": lambda visit: as_json(_on_page(visit.number)),
}


def open_site():
    return Site(ROUTES, port=PORT)


def restore(dump, database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute(gzip.decompress(dump.read_bytes()))


def start_run(name, folder, database_url, *flags, models=MODELS):
    model = folder / f"{name}.yaml"
    model.write_text(models[name])
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PAGEMODEL_")}
    environment |= {"PAGEMODEL_HOME": str(folder), "PAGEMODEL_DATABASE_URL": database_url, "PAGEMODEL_KEY": KEY}
    command = [Path(sys.executable).with_name("pagemodel"), "run", model.name, *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=folder, env=environment, **pipes)
