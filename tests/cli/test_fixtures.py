"""`pagemodel test`, as a user calls it."""

import base64
import gzip
import json
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
import yaml

from repository import REPOSITORY
from sites import Reply, as_json, html, links
from teams import SECRETS, Portal


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def fixture_of(model):
    return model.parent / "fixtures" / model.stem


def expected_of(model):
    return json.loads((fixture_of(model) / "expected.json").read_text())


def kept_in(folder):
    contents = [file.read_bytes() for file in folder.rglob("*") if file.is_file()]
    return b"".join(gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw for raw in contents).decode()


def statuses(result):
    return {Path(file).stem: status for status, file in re.findall(r"(?m)^(\w+) +(\S+): ", result.out)}


@pytest.fixture
def recorded(pagemodel):
    def record(text, *flags, name="tools"):
        model = pagemodel.model(text, name)
        result = pagemodel("test", "--record", model, *flags)
        assert result.status == 0, result.out
        return model

    return record


@pytest.fixture
def tools(recorded, shop):
    """A model of thirty items on six pages, whose site is gone."""
    shop.prices = {f"tool{n}": n + 1 for n in range(30)}
    shop.per_page = 5
    model = recorded(shop.model(listing="- paginate: {next: a.next}\n- follow: a.item"))
    shop.site.close()
    return model


def test_the_guide(pagemodel, shop):
    guide = (REPOSITORY / "docs/guides/testing.md").read_text()
    shop.prices = {"saw": 20, "axe": 35, "awl": 3}
    model, config = re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL)
    Path("models").mkdir()
    Path("models/tools.yaml").write_text(f"engine: http\nsite: {{rate: 1000/s}}\n{model}")
    edit("models/tools.yaml", "https://shop.example/", shop.url)
    before, after = re.findall(r"```console\n(.*?)```", guide, re.DOTALL)

    def check(session):
        for command, printed in re.findall(r"\$ pagemodel (.*)\n([^$]*)", session):
            assert re.sub(r"\d+ kB", "3 kB", pagemodel(*shlex.split(command)).out) == printed

    check(before)
    edit("models/tools.yaml", ".price", ".cost")
    check(after)
    [own] = yaml.safe_load(config)["repos"][0]["hooks"]
    [shipped] = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert (own["id"], own["entry"]) == (shipped["id"], shipped["entry"])


def test_only_the_sample_is_fetched(pagemodel, tools, shop):
    sample = [f"tool{n}" for n in (0, 1, 2, 5, 6, 7)]
    assert [record["name"] for record in expected_of(tools)["records"]] == sample
    assert sorted(visit.path for visit in shop.site.asked("/item")) == [f"/item/{name}" for name in sample]
    assert pagemodel("test").status == 0


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (".price", ".cost", "... and the same change of price in 3 more"),
        ("name: h1", "name: h2", "... and the same in 5 more"),
        ("a.item", "li:nth-child(-n+4) a", "items beyond the sample: expected 4, got 2"),
        ("a.item", "li + li a", "record it again with `pagemodel test --record`"),
        ("a.item", "li:first-child a", 'missing record: {"name": "tool1", "price": 2}'),
        ("a.next", "a.older", "new warning: `a.older` did not lead on"),
        ("type: int", "type: text", 'price: expected 1, got "1"'),
    ],
)
def test_an_edit_fails_and_shows_why(pagemodel, tools, old, new, shown):
    edit(tools, old, new)
    result = pagemodel("test", tools)
    assert result.status == 1
    assert shown in result.out


def test_new_values_are_accepted_offline_but_a_failure_is_not(pagemodel, tools):
    edit(tools, "name: h1", "name: h1, title: h1")
    assert statuses(pagemodel("test", "--accept")) == {"tools": "accepted"}
    assert statuses(pagemodel("test")) == {"tools": "passed"}
    edit(tools, "title: h1", "title: h2")
    assert pagemodel("test", "--accept").status == 1
    assert expected_of(tools)["records"][0]["title"] == "tool0"


def test_a_red_run_leaves_the_fixture_as_it_was(pagemodel, recorded, shop):
    model = recorded(shop.model())
    before = kept_in(fixture_of(model))
    shop.broken = {"a"}
    result = pagemodel("test", "--record")
    assert result.status == 1
    assert "nothing was recorded: 1 branch failed" in result.out
    assert kept_in(fixture_of(model)) == before


def test_the_clock_and_the_inputs_are_kept(pagemodel, recorded, serve):
    site = serve({"/*": lambda visit: f"<h1>{visit.target}</h1>"})
    Path("towns.csv").write_text("town\nBrno\nCheb\nZlin\n")
    steps = f'- goto: "{site.url}${{input}}?day=${{run.date}}"\n- extract: {{asked: h1, at: {{get: captured}}}}'
    text = f"input: {{file: towns.csv}}\nchecks: {{min_records: 100}}\nsteps:\n{steps}"
    model = recorded(text, "--date", "2020-02-29", "--items", "2")
    assert [record["asked"] for record in expected_of(model)["records"]] == [
        "/Brno?day=2020-02-29",
        "/Cheb?day=2020-02-29",
    ]
    Path("towns.csv").unlink()
    assert pagemodel("test").status == 0
    pagemodel("test", "--record", "--input", "Most")
    pagemodel("test", "--record")
    [record] = expected_of(model)["records"]
    assert record["asked"].startswith("/Most")


def test_what_only_a_live_run_can_try_fails_once_it_changes(pagemodel, recorded, serve):
    site = serve({"/*": as_json({"name": "saw"})})
    Path("towns.csv").write_text("town\nBrno\n")
    text = """
    input: {file: towns.csv, column: town}
    browser: {language: de}
    steps:
    - request: {url: "SITE${input}", headers: {X-Version: "2"}, auth: {user: ann}}
    - extract: {name: {json: $.name}}
    """
    model = recorded(text.replace("SITE", site.url))
    for key, old, new in [
        ("input", "column: town", "column: city"),
        ("browser", "language: de", "language: fr"),
        ("headers", "X-Version", "X-Verison"),
        ("auth", "user: ann", "user: bob"),
    ]:
        edit(model, old, new)
        assert f"`{key}` has changed" in pagemodel("test").out
        edit(model, new, old)
    assert pagemodel("test").status == 0


def test_a_model_that_has_lost_its_input_does_not_get_the_recorded_one(pagemodel, recorded, serve):
    site = serve({"/*": "<h1>Brno</h1>"})
    model = recorded(f'input: Brno\nsteps:\n- goto: "{site.url}${{input}}"\n- extract: {{town: h1}}')
    edit(model, "input: Brno\n", "")
    assert "uses ${input} but has none" in pagemodel("test").out


def test_a_crawl_a_collect_and_a_download_are_sampled(pagemodel, recorded, serve):
    def page(visit):
        below = links(f"{visit.path.rstrip('/')}/{n}" for n in range(9))
        return f"<h1>{visit.path}</h1>{below}<p><a class=file href=/a.pdf>Terms</a>"

    site = serve({"/*": page, "/a.pdf": Reply(b"%PDF-1.4", type="application/pdf")})
    model = recorded(
        f"""
        steps:
        - goto: {site.url}
        - crawl: {{depth: 2, include: ['/\\d/\\d$']}}
        - collect: {{as: links, steps: [each: a, extract: {{to: {{attr: href}}}}]}}
        - download: {{css: .file, as: terms}}
        """,
        "--items",
        "2",
    )
    assert [len(record["links"]) for record in expected_of(model)["records"]] == [2] * 4
    assert pagemodel("test").status == 0


PASSWORD = "p/ä&ss wörd<1>"


def guarded(serve, monkeypatch, shown):
    """A model whose site sets a session's cookie, and has it in its links."""
    monkeypatch.setenv("PAGEMODEL_SECRET_KEY", PASSWORD)
    front = html('<a href="/item;s=Zq81xT/7%3D">item</a>', headers={"Set-Cookie": "s=Zq81xT%2F7%3D"})
    front.body = front.body.replace("Zq81xT/7", "Zq81xT%2F7")
    site = serve({"/": front, "/item*": f"<h1>Zq81xT/7=</h1><p>{shown}</p>"})
    return f'steps:\n- goto: "{site.url}?key=${{secret.KEY}}"\n- follow: a\n- extract: {{session: h1, shown: p}}'


def test_credentials_are_masked_in_every_spelling(pagemodel, recorded, serve, monkeypatch):
    escaped = json.dumps(PASSWORD).replace("/", "\\/").replace("<", "\\u003C")
    spellings = [quote(PASSWORD).lower(), "p&#47;&auml;&amp;ss w&#xF6;rd&lt;1&gt;", escaped]
    model = recorded(guarded(serve, monkeypatch, " ".join(spellings)))
    [record] = expected_of(model)["records"]
    assert record == {"session": "masked-s-value", "shown": '${secret.KEY} ${secret.KEY} "${secret.KEY}"'}
    assert not re.search("Zq81xT|ss.{1,3}w", kept_in(fixture_of(model)))
    monkeypatch.delenv("PAGEMODEL_SECRET_KEY")
    assert pagemodel("test").status == 0


@pytest.mark.parametrize(("text", "title"), [(PASSWORD, "${secret.KEY}"), ("Zq81xT/7=", "the cookie `s`")])
def test_a_fixture_that_would_leak_is_not_kept(pagemodel, serve, monkeypatch, text, title):
    packed = base64.b64encode(gzip.compress(f"user:{text}".encode())).decode()
    result = pagemodel("test", "--record", pagemodel.model(guarded(serve, monkeypatch, packed)))
    assert result.status == 1
    assert f"{title} would be in the fixture" in result.out
    assert not Path("fixtures").exists()


def test_junit_holds_any_text_and_every_kind_of_result(pagemodel, recorded, serve):
    site = serve({"/": as_json({"old": "plain", "new": "\x1b[31m\uffff]]> <&\U0001f600"})})
    text = f"steps:\n- goto: {site.url}\n- extract: {{value: {{json: $.old}}}}"
    recorded(text, name="good")
    edit(recorded(text, name="changed"), "$.old", "$.new")
    (fixture_of(recorded(text, name="merged")) / "expected.json").write_text("<<<<<<< HEAD\n")
    pagemodel.model(text, "new")
    result = pagemodel("test", "--junit", "reports/models.xml")
    assert result.status == 2
    assert "\x1b" not in result.out
    suite = ElementTree.parse("reports/models.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["4", "2", "1"]
    changed, good, merged, new = suite
    assert "]]> <&\U0001f600" in changed.find("failure").text
    assert len(good) == 0
    assert "expected.json:1: this is not JSON" in merged.find("error").text
    assert "no fixture" in new.find("failure").get("message")


@pytest.mark.long
def test_models_that_share_a_login(pagemodel, webdriver, monkeypatch):
    portal = Portal()
    portal.write_models(Path("models"), 3)
    with monkeypatch.context() as live:
        for name, value in (SECRETS | {"PAGEMODEL_WEBDRIVER_URL": webdriver.url}).items():
            live.setenv(name, value)
        recording = pagemodel("test", "--record")
    portal.site.close()
    assert recording.status == 0, recording.out
    kept = kept_in(Path("models/fixtures"))
    assert not [text for text in (*SECRETS.values(), *portal.sessions) if text in kept]

    shutil.copy(REPOSITORY / "models/demo_shop.yaml", "models")
    shutil.copytree(REPOSITORY / "models/fixtures/demo_shop", "models/fixtures/demo_shop")
    Path("ci.yaml").write_text("steps:\n- run: make\n")
    sharing = {"range_00", "range_01", "range_02"}
    for changed, affected in {
        "models/shared/login.yaml": sharing,
        "models/shared/defaults.yaml": {*sharing, "demo_shop"},
        "models/fixtures/range_01/archive.warc.gz": {"range_01"},
        "ci.yaml": set(),
    }.items():
        assert statuses(pagemodel("test", changed)) == dict.fromkeys(affected, "passed")

    for name in sharing:
        model = Path(f"models/{name}.yaml")
        text = model.read_text()
        edit(model, "setup:\n  - use: shared/login.yaml\n", "")
        assert "was recorded with other cookies" in pagemodel("test", model).out
        model.write_text(text)

    edit("models/range_01.yaml", "name: b", "name: i")
    assert [name for name, status in statuses(pagemodel("test")).items() if status != "passed"] == ["range_01"]
    edit("models/shared/login.yaml", "#user", "#email")
    result = pagemodel("test")
    assert statuses(result) == dict.fromkeys(sharing, "FAILED") | {"demo_shop": "passed"}
    assert "models/shared/login.yaml:2" in result.out


def test_every_shipped_model_passes(cli):
    result = cli("test", REPOSITORY / "models", PAGEMODEL_DATABASE_URL="none", PAGEMODEL_WEBDRIVER_URL="none")
    assert result.returncode == 0, result.stdout
    assert result.stdout.endswith(f"\n{len(list(REPOSITORY.glob('models/*.yaml')))} passed\n")


def test_an_api_behind_a_token_and_a_one_time_code(pagemodel, recorded, serve, monkeypatch):
    def items(visit):
        after = json.loads(visit.body)["after"] or 0
        [login] = site.asked("/token")
        seen = f"{visit.headers['Authorization']} {json.loads(login.body)['code']} {login.headers['Authorization']}"
        return as_json({"items": [{"id": after + n, "seen": seen} for n in range(5)], "end": after + 5})

    site = serve({"/token": as_json({"access": "acc-4f9a77e1", "refresh": "ref-0b1c2d3e"}), "/items": items})
    with monkeypatch.context() as live:
        live.setenv("PAGEMODEL_SECRET_SEED", "JBSWY3DPEHPK3PXP")
        live.setenv("PAGEMODEL_SECRET_PASSWORD", PASSWORD)
        text = """
        setup:
        - request: {url: SITE/token, auth: {user: ann, password: "${secret.PASSWORD}"}, body: {code: "${totp.SEED}"}}
        - extract: {token: {json: $.access}}
        steps:
        - paginate:
            request: {url: SITE/items, headers: {Authorization: "Bearer ${setup.token}"}, body: {after: "${cursor}"}}
            cursor: {json: $.end}
        - each: {json: "$.items[*]"}
        - extract: {id: {json: $.id}, seen: {json: $.seen}}
        """
        model = recorded(text.replace("SITE/", site.url))
    records = expected_of(model)["records"]
    assert [record["id"] for record in records] == [0, 1, 2, 5, 6, 7]
    assert records[0]["seen"] == "Bearer ${setup.token} masked-SEED-value Basic ${secret.PASSWORD.base64}"
    assert not re.search("acc-4f|ref-0b", kept_in(fixture_of(model)))
    assert pagemodel("test").status == 0
    edit(model, "$.access", "$.token")
    assert "`setup` has changed" in pagemodel("test").out
