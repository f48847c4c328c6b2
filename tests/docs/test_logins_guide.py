import base64
import json
import re
from urllib.parse import parse_qsl

import pyotp
import pytest

from pagemodel.crawl.secrets import Secret
from repository import REPOSITORY
from sites import Reply, as_json, moved

PAGE = (REPOSITORY / "docs/guides/logins.md").read_text(encoding="utf-8")
MODELS = dict(re.findall(r"^## ([^\n]+)\n(?:(?!^## ).)*?```yaml\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
SECRETS = {"KEY": "k-7Hq2", "PASSWORD": "sesame", "SEED": "jbsw y3dp ehpk 3pxp"}


def basic(pair):
    return f"Basic {base64.b64encode(pair.encode()).decode()}"


ADMITS = {
    "A key in a header": lambda visit: visit.headers["X-Api-Key"] == "k-7Hq2",
    "A key in the query": lambda visit: visit.query == {"api_key": "k-7Hq2"},
    "HTTP Basic": lambda visit: visit.headers["Authorization"] == basic("ann:sesame"),
    "OAuth client credentials": lambda visit: visit.headers["Authorization"] == "Bearer for-client_credentials",
    "OAuth refresh token": lambda visit: visit.headers["Authorization"] == "Bearer for-refresh_token",
    "A session token": lambda visit: (visit.headers["X-Session"], visit.query) == ("s-4Kp8", {"owner": "1"}),
    "A form and a one-time code": lambda visit: visit.headers["Cookie"] == "in=1",
}


def token(visit):
    form = dict(parse_qsl(visit.body))
    is_client = visit.headers["Authorization"] == basic("crawler:sesame")
    has_grant = (form.get("client_secret"), form.get("refresh_token")) == ("sesame", "k-7Hq2")
    return (is_client or has_grant) and as_json({"access_token": f"for-{form['grant_type']}"})


def session(visit):
    is_known = json.loads(visit.body) == {"user": "ann", "password": "sesame"}
    return is_known and as_json({"session": "s-4Kp8", "user": {"id": 1}})


def login(visit):
    form = dict(parse_qsl(visit.body))
    if form.get("password") == "sesame" and pyotp.TOTP("JBSWY3DPEHPK3PXP").verify(form["code"], valid_window=1):
        return moved("/welcome", **{"Set-Cookie": "in=1"})
    return "<form class=login method=post><input id=password name=password><input id=code name=code><button></form>"


def test_every_example_is_run():
    assert MODELS.keys() == ADMITS.keys()


@pytest.mark.parametrize("title", ADMITS)
def test_example(title, crawl, serve):
    def orders(visit):
        return as_json({"orders": [{"id": 1}, {"id": 2}]}) if ADMITS[title](visit) else Reply(status=401)

    api = serve({"/orders": orders, "/session": session, "/login": login, "/welcome": "Hello"})
    provider = serve({"/token": token})
    model = MODELS[title].replace("https://api.example/", api.url).replace("https://login.example/", provider.url)
    found = crawl(model, engine="auto", secrets=lambda name: Secret(SECRETS[name]))
    assert found.column("id") == [1, 2]
