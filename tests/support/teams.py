"""A supplier's portal behind a login, and a team's folder of models that read it."""

import secrets

from sites import Site, as_json, html, moved

SECRETS = {"PAGEMODEL_SECRET_USER": "buyer@example.org", "PAGEMODEL_SECRET_PASSWORD": "correct-horse-battery"}
PER_PAGE = 20
PAGES = 5

_MENU = "".join(f'<li><a href="/help/{n}">Help topic {n}</a><p>{"How to order. " * 10}</p></li>' for n in range(100))
_LOGIN_FORM = "<form method=post action=/login><input id=user name=user><input id=password name=password type=password>"
_DRAW_BATCH = """let page = 0;
const add = async () => {
  const batch = await (await fetch(`/api${location.pathname}?page=${++page}`)).json();
  for (const item of batch.items)
    q('main').insertAdjacentHTML('beforeend', `<div class=item><b>${item.name}</b><i>${item.price}</i></div>`);
  q('.more').hidden = !batch.next };
q('.more').onclick = add; add();"""

DEFAULTS = "site: {rate: 1000/s}\n"
LOGIN = """\
- goto: {url}login
- fill: {{css: "#user", value: "${{secret.USER}}"}}
- fill: {{css: "#password", value: "${{secret.PASSWORD}}"}}
- click: button.enter
- wait: .account
"""
_DETAILS = """\
  - goto: {url}list/{number}
  - paginate: {{next: a.next}}
  - follow: a.item
  - extract: {{name: h1, price: {{css: .price, type: number}}, url: {{get: url}}}}
"""
_APP = """\
  - goto: {url}app/{number}
  - paginate: {{more: button.more}}
  - each: .item
  - extract: {{name: b, price: {{css: i, type: number}}}}
"""
_API = """\
  - goto: {url}api/app/{number}
  - paginate: {{next: {{json: $.next}}}}
  - each: {{json: "$.items[*]"}}
  - extract: {{name: {{json: $.name}}, price: {{json: $.price}}}}
"""
KINDS = [("auto", _DETAILS), ("browser", _APP), ("http", _API), ("browser", _DETAILS), ("http", _DETAILS)]


class Portal:
    """Its pages show who is logged in, and hold the session's id, as many sites' do."""

    def __init__(self):
        self.sessions = []
        inside = {"/": lambda _: self._page("<h1>Welcome</h1>"), "/list/*": self._list, "/item/*": self._item}
        inside |= {"/app/*": self._app, "/api/*": self._api}
        self.site = Site({"/login": self._login} | {path: self._guarded(page) for path, page in inside.items()})

    def write_models(self, folder, count):
        (folder / "shared").mkdir(parents=True)
        (folder / "shared" / "defaults.yaml").write_text(DEFAULTS)
        (folder / "shared" / "login.yaml").write_text(LOGIN.format(url=self.site.url))
        for number in range(count):
            engine, steps = KINDS[number % len(KINDS)]
            top = f"engine: {engine}\nkey: [name]\nsetup:\n  - use: shared/login.yaml\nsteps:\n"
            (folder / f"range_{number:02}.yaml").write_text(top + steps.format(url=self.site.url, number=number))

    def _login(self, visit):
        if SECRETS["PAGEMODEL_SECRET_PASSWORD"] not in visit.body:
            return f"{_LOGIN_FORM}<button class=enter>Log in</button></form>"
        self.sessions.append(secrets.token_hex(16))
        return moved("/", **{"Set-Cookie": f"sid={self.sessions[-1]}; HttpOnly"})

    def _guarded(self, page):
        def answer(visit):
            is_known = any(session in visit.headers.get("Cookie", "") for session in self.sessions)
            return page(visit) if is_known else moved("/login")

        return answer

    def _page(self, main, script=""):
        account = f'<p class=account data-session="{self.sessions[-1]}">{SECRETS["PAGEMODEL_SECRET_USER"]}</p>'
        return html(f"{account}{main}<footer><ul>{_MENU}</ul></footer>", script)

    def _batch(self, visit):
        page = int(visit.query.get("page", 1))
        first = 1000 * visit.number + (page - 1) * PER_PAGE
        following = f"{visit.path}?page={page + 1}" if page < PAGES else None
        return range(first, first + PER_PAGE), following

    def _list(self, visit):
        numbers, following = self._batch(visit)
        items = "".join(f'<li><a class=item href="/item/{n}">Part {n}</a></li>' for n in numbers)
        return self._page(f"<ul>{items}</ul>" + f'<a class=next href="{following}">Next</a>' * bool(following))

    def _item(self, visit):
        return self._page(f"<h1>Part {visit.number}</h1><p class=price>${visit.number % 97}.50</p>")

    def _app(self, _):
        return self._page("<main></main><button class=more>More</button>", _DRAW_BATCH)

    def _api(self, visit):
        numbers, following = self._batch(visit)
        return as_json({"items": [{"name": f"Part {n}", "price": n % 97} for n in numbers], "next": following})
