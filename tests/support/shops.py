"""Generated shops whose list is paged in every way, and the mishaps that can befall any one of their answers."""

import json
import random
import threading
from dataclasses import dataclass, replace
from typing import ClassVar

from sites import Reply, as_json, moved

TIMEOUT = 2
FORMS = ["next", "url", "api next", "api url", "script", "more", "more fragments", "scroll"]
WORDS = {
    "en": {"next": "Next", "more": "Load more", "total": "{} results", "range": "Showing {}–{} of {}"},
    "de": {"next": "Weiter", "more": "Mehr laden", "total": "{} Ergebnisse", "range": "{}–{} von {}"},
}
SCRIPT = """
const q = s => document.querySelector(s), FORM = %s;
let page = 1, busy = false, done = false;
const row = item => `<li class=offer style="height:300px"><a href="/item/${item.id}">${item.name}</a></li>`;
async function load() {
  if (busy || done) return;
  busy = true;
  let rows = '', more = false;
  try {
    const answer = await fetch('/batch?page=' + page);
    if (FORM == 'more fragments') { rows = answer.ok ? await answer.text() : ''; more = rows.includes('class=offer') }
    else { const data = await answer.json(); rows = data.items.map(row).join(''); more = data.has_more }
  } catch {}
  if (FORM == 'script') q('ul').innerHTML = rows; else if (rows.includes('class=offer')) q('ul').insertAdjacentHTML('beforeend', rows);
  page++; busy = false; done = !more;
  if (q('.onward')) q('.onward').hidden = done;
}
if (FORM == 'scroll') addEventListener('scroll', () => innerHeight + scrollY > document.body.scrollHeight - 200 && load());
else q('.onward').onclick = load;
load();
"""
PRICE = "fetch('/price/%d').then(r => r.json()).then(d => document.querySelector('.price').textContent = d.price ?? '')"


def in_layout(main, title, language="en", script=""):
    header = "<header class=top><a class=logo href=/>Shop</a><form class=search><input name=q></form></header>"
    footer = "<footer class=bottom><p class=legal>All rights reserved</p></footer>"
    code = f"<script>{script}</script>" if script else ""
    head = f"<!doctype html><html lang={language}><head><title>{title}</title></head>"
    return Reply(f"{head}<body>{header}<main>{main}</main>{footer}{code}</body></html>")


LOGIN = in_layout("<h1>Přihlášení</h1><form><input name=user><input type=password></form>", "Přihlášení")


class Shop:
    """A site, the model that reads it, and the records that the model must give."""

    def __init__(self, seed, forms=FORMS):
        chance = random.Random(seed)
        self.form = chance.choice(forms)
        self.is_api = self.form.startswith("api")
        self.needs_browser = self.form in ("script", "more", "more fragments", "scroll")
        self.language = chance.choice(list(WORDS))
        self.size = chance.randint(4, 5) if self.form == "scroll" else chance.randint(2, 4)
        self.pages = chance.randint(2, 4)
        self.total = self.size * self.pages - chance.randrange(self.size)
        self.count = chance.choice([None, None, "total", "range" if self.form in ("next", "url") else "total"])
        self.last_control = chance.choice(["gone", "hidden", "disabled"])
        self.past_the_end = chance.choice(["empty", "missing", "last page"])
        self.detail = None if self.is_api else chance.choice([None, None, "static", "static", "fetched"])
        self.has_optional_price = chance.random() < 0.5
        needs_scripts = self.needs_browser or self.detail == "fetched"
        self.engine = chance.choice(["auto", "browser"] if needs_scripts else ["http", "http", "auto", "browser"])
        self.retries = chance.choice([0, 1, 2])

    def __repr__(self):
        return f"Shop({vars(self)})"

    @property
    def routes(self):
        return {
            "/": self._front,
            "/batch": self._batch,
            "/item/*": self._item,
            "/price/*": lambda visit: as_json({"price": visit.number * 10, "currency": "EUR"}),
            "/login": LOGIN,
        }

    @property
    def records(self):
        if self.detail:
            return [{"name": f"Chair {n}", "price": n * 10} for n in range(1, self.total + 1)]
        return [{"name": f"Chair {n}"} for n in range(1, self.total + 1)]

    @property
    def model(self):
        pagers = {
            "url": {"url": "/?page=${page}"},
            "api url": {"url": "/?page=${page}"},
            "api next": {"next": {"json": "$.next"}},
            "more": {"more": ".onward"},
            "more fragments": {"more": ".onward"},
            "scroll": {"scroll": "page"},
        }
        steps = [{"goto": "${input}"}, {"paginate": pagers.get(self.form, {"next": ".onward"})}]
        if self.is_api:
            steps += [{"each": {"json": "$.items[*]"}}, {"extract": {"name": {"json": "$.name"}}}]
        elif self.detail:
            price = {"css": ".price", "type": "int", "optional": self.has_optional_price}
            steps += [{"follow": ".offer a"}, {"extract": {"name": "h1", "price": price}}]
        else:
            steps += [{"each": ".offer"}, {"extract": {"name": "a"}}]
        return f"key: name\ntimeout: {TIMEOUT}s\nretries: {self.retries}\nsteps: {json.dumps(steps)}"

    def _numbers(self, page):
        return range((page - 1) * self.size + 1, min(page * self.size, self.total) + 1)

    def _rows(self, page):
        style = 'style="height:300px"' if self.needs_browser else ""
        return "".join(f'<li class=offer {style}><a href="/item/{n}">Chair {n}</a></li>' for n in self._numbers(page))

    def _data(self, page):
        items = [{"id": n, "name": f"Chair {n}"} for n in self._numbers(page)]
        data = {"items": items, "has_more": page < self.pages}
        if self.form == "api next":
            data["next"] = f"/?page={page + 1}" if page < self.pages else None
        if self.count:
            data["total"] = self.total
        return as_json(data)

    def _batch(self, visit):
        page = int(visit.query["page"])
        return Reply(self._rows(page)) if self.form == "more fragments" else self._data(page)

    def _front(self, visit):
        page = int(visit.query.get("page", 1))
        if page > self.pages and self.past_the_end == "missing":
            return None
        if page > self.pages and self.past_the_end == "last page":
            page = self.pages
        if self.is_api:
            return self._data(page)
        rows = "" if self.needs_browser else self._rows(page)
        main = f"<h1>Chairs</h1>{self._stated(page)}<ul class=offers>{rows}</ul>{self._control(page)}"
        return in_layout(main, "Chairs", self.language, SCRIPT % json.dumps(self.form) if self.needs_browser else "")

    def _stated(self, page):
        numbers = self._numbers(page)
        if not (self.count and numbers):
            return ""
        parts = [numbers[0], numbers[-1], self.total] if self.count == "range" else [self.total]
        return f"<p class=count>{WORDS[self.language][self.count].format(*parts)}</p>"

    def _control(self, page):
        words = WORDS[self.language]
        if self.form in ("scroll", "url"):
            return ""
        if self.needs_browser:
            return f"<button class=onward>{words['next' if self.form == 'script' else 'more']}</button>"
        if page >= self.pages and self.last_control == "gone":
            return ""
        state = {"hidden": "hidden", "disabled": "aria-disabled=true"}[self.last_control] if page >= self.pages else ""
        return f'<nav class=pager><a class=onward {state} href="/?page={page + 1}">{words["next"]}</a></nav>'

    def _item(self, visit):
        number = visit.number
        price = "" if self.detail == "fetched" else number * 10
        facts = "<dl class=facts><dt>Wood</dt><dd>Oak</dd></dl><button class=buy>Buy</button>"
        badge = "<b class=badge>New</b>" if number % 3 == 0 else ""
        main = f"<h1>Chair {number}</h1>{badge}<p class=price>{price}</p>{facts}"
        return in_layout(main, f"Chair {number}", self.language, PRICE % number if self.detail == "fetched" else "")


def _first_half(reply):
    return reply.body[: len(reply.body) // 2]


MISHAPS = {
    "500": lambda _: Reply("<h1>Server error</h1>", status=500),
    "403": lambda _: Reply("<h1>Forbidden</h1>", status=403),
    "404": lambda _: Reply("<h1>Not found</h1>", status=404),
    "429": lambda _: Reply("Slow down", status=429, headers={"Retry-After": 0}),
    "redirect to a login": lambda _: moved("/login"),
    "login": lambda _: LOGIN,
    "challenge": lambda _: Reply("<title>Un instant…</title><h1>Un instant…</h1><div class=g-recaptcha>☐</div>"),
    "apology": lambda _: in_layout("<h1>Lo sentimos</h1><p class=sorry>Vuelva más tarde.</p>", "Lo sentimos"),
    "blank": lambda _: Reply(""),
    "error in JSON": lambda _: as_json({"error": {"code": 17, "message": "quota"}}),
    "other JSON": lambda _: as_json({"message": "maintenance", "until": "noon"}),
    "dropped": lambda good: replace(
        good, body=_first_half(good), headers={"Content-Length": len(good.body.encode()), "Connection": "close"}
    ),
    "cut short": lambda good: replace(good, body=_first_half(good)),
    "late": lambda good: replace(good, delay=TIMEOUT / 2),
    "never": lambda good: replace(good, delay=600),
}


@dataclass
class Sabotage:
    """Replaces one answer: that to the `turn`th request for `target` and, if it is `lasting`, those after it."""

    mishap: str
    target: str
    turn: int
    lasting: bool
    mishaps: ClassVar[dict] = MISHAPS

    def over(self, routes):
        lock, asked = threading.Lock(), []

        def disturbed(route):
            def respond(visit):
                good = (route(visit) if callable(route) else route) or Reply("<h1>Not found</h1>", status=404)
                if visit.target != self.target:
                    return good
                with lock:
                    asked.append(visit)
                    is_hit = len(asked) == self.turn or (self.lasting and len(asked) > self.turn)
                return self.mishaps[self.mishap](good) if is_hit else good

            return respond

        return {path: disturbed(route) for path, route in routes.items()}
