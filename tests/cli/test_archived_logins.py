"""A run that logs in by a token leaves none behind, and can be resumed, debugged and replayed all the same."""

import gzip

from sites import moved
from token_api import KEY, ORG, TokenApi

STEPS = """
  - request: {url: URL/items, query: {t: "${setup.token}", user: "${setup.user}", org: "${setup.org_id}"}}
  - follow: {json: "$.signed[*]"}
  - extract: {n: {json: $.n}, org: {json: $.org}, url: {get: url}}
"""


def archived(pagemodel):
    [file] = pagemodel.folder.glob("home/archives/*/*/*.warc.gz")
    return file, gzip.decompress(file.read_bytes()).decode()


def test_an_archive_has_no_token_and_replays_without_the_secret(pagemodel, serve, monkeypatch):
    api = TokenApi(serve, uses=2)
    model = pagemodel.model(api.model(STEPS, "archive: true"))
    monkeypatch.setenv("PAGEMODEL_SECRET_KEY", KEY)
    live = pagemodel("run", model)
    assert live.column("org") == [ORG] * 6
    api.site.close()
    file, content = archived(pagemodel)
    assert not [text for text in ("t-9Zx", "r-5Yw", KEY) if text in content + live.out + live.err]
    monkeypatch.delenv("PAGEMODEL_SECRET_KEY")
    again = pagemodel("run", model, "--archive", file)
    assert (again.status, again.records) == (0, live.records), again.err


def test_a_stored_branch_runs_with_a_later_login(pagemodel, serve, monkeypatch, webdriver):
    api = TokenApi(serve)
    api.forbidden = {"/item/2"}
    monkeypatch.setenv("PAGEMODEL_SECRET_KEY", KEY)
    monkeypatch.setenv("PAGEMODEL_WEBDRIVER_URL", webdriver.url)
    failed = pagemodel("run", pagemodel.model(api.model(STEPS)), "--save")
    assert failed.column("n", status=1) == [0, 1, 3, 4, 5]
    api.forbidden = set()
    api.left = dict.fromkeys(api.left, 0)
    again = pagemodel("debug", *failed.err.partition("pagemodel debug ")[2].split()[:2])
    assert again.column("n") == [2]
    assert "t-9Zx" not in failed.err + again.err + again.out


def test_a_login_with_a_code_and_a_stored_token_replays(pagemodel, serve, monkeypatch, webdriver):
    def login(visit):
        if len(visit.query.get("code", "")) == 6:
            return moved("/home", **{"Set-Cookie": "in=1"})
        return "<form><input name=code></form>"

    home = "<h1>Home</h1><script>localStorage.jwt = 'j-' + '3Vb7'</script>"
    site = serve({"/login": login, "/home": home, "/me": lambda visit: f"<h2>{len(visit.query['t'])}</h2>"})
    text = """
        archive: true
        setup:
          - goto: URL/login
          - fill: {css: input, value: "${totp.SEED}"}
          - press: Enter
          - script: {js: return localStorage.jwt, as: jwt}
        steps:
          - extract: {start: h1}
          - goto: URL/me?t=${setup.jwt}
          - extract: {length: h2}
    """
    model = pagemodel.model(text.replace("URL/", site.url), engine="browser")
    monkeypatch.setenv("PAGEMODEL_WEBDRIVER_URL", webdriver.url)
    monkeypatch.setenv("PAGEMODEL_SECRET_SEED", "JBSWY3DPEHPK3PXP")
    live = pagemodel("run", model)
    assert live.records == [{"start": "Home", "length": "6"}], live.err
    site.close()
    file, content = archived(pagemodel)
    assert "j-3Vb7" not in content
    assert "code=" not in content
    monkeypatch.delenv("PAGEMODEL_SECRET_SEED")
    again = pagemodel("run", model, "--archive", file)
    assert again.records == live.records, again.err
