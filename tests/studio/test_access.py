"""Walks every route that the app has, so that a new one is checked without being named here."""

import re

import pytest
from fastapi.routing import APIWebSocketRoute
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from databases import History, items
from repository import REPOSITORY
from studios import EVERY_RIGHT

MODEL = "steps: [{extract: {id: h1}}]"
# What is there for anyone who is logged in. Its lists hold only what that user may see.
FOR_ALL = {"/", "/sessions", "/api/models", "/api/sessions", "/openapi.json", "/static/{name:path}"}
FOR_ALL |= {"/api/forms", "/api/forms/settings"}
BY_TOKEN = "/feed"
FOR_EDITORS = {"/editor", "/api/connections", "/models/{model}/repair"}
# Where the body names the model, it has to be valid before the rights are looked at.
BODIES = {
    "/api/drafts": {"model": "private", "text": MODEL},
    "/api/drafts/inputs": {"model": "private", "text": MODEL},
    "/api/drafts/secrets": {"model": "private", "text": MODEL},
    "/api/secrets": {"model": "private", "name": "password", "value": "x", "url": "https://shop.example/"},
}


@pytest.fixture
def routes(studio, database):
    """The method, the pattern and an example of each. `SOCKET` is the method of a WebSocket."""
    studio.write("private", MODEL)
    history = History(database, "private")
    history.run(items(1, 2))
    studio.host.dag_runs["first"] = "success"
    values = {"model": "private", "run": history.plan.run, "name": "api.js", "sha256": "0" * 64}
    values |= {"dag_id": "pagemodel.private", "dag_run_id": "first"}
    found = [
        (method, route.path, re.sub(r"\{(\w+)[^}]*\}", lambda match: values.get(match[1], "0"), route.path))
        for route in studio.app.routes
        for method in (["SOCKET"] if isinstance(route, APIWebSocketRoute) else route.methods)
    ]
    assert len(found) > 15
    return found


def status(studio, user, method, path, **headers):
    headers |= {"Cookie": f"user={user}"} if user else {}
    if method != "SOCKET":
        body = BODIES.get(path.partition("?")[0])
        return studio.anonymous.request(method, path, headers=headers, json=body).status_code
    try:
        with connect(studio.url.replace("http", "ws") + path, additional_headers=headers, proxy=None) as socket:
            socket.recv(30)
    except InvalidStatus as refusal:
        return refusal.response.status_code
    except ConnectionClosed:
        return 403
    return 101


def assert_untouched(studio):
    assert (studio.host.calls, studio.host.audited, studio.host.secrets) == ([], [], {})
    assert [file.name for file in studio.host.folder.iterdir()] == ["private.yaml"]


def test_nothing_is_open_without_a_login(studio, routes):
    for method, pattern, path in routes:
        assert status(studio, None, method, path) == 401, (method, pattern)
    assert studio.anonymous.get("/", headers={"Accept": "text/html"}).headers["Location"] == "/login"
    assert_untouched(studio)


def test_a_viewer_reads_and_changes_nothing(studio, routes):
    for method, pattern, path in routes:
        answer = status(studio, "viewer", method, path)
        if pattern == BY_TOKEN:
            assert answer == 401
        elif method == "GET" and pattern not in FOR_EDITORS:
            assert answer in (200, 400, 404, 422), pattern
        else:
            assert answer == 403, (method, pattern)
    assert_untouched(studio)


def test_rights_to_one_model_open_no_other(studio, routes):
    studio.host.add_user("neighbour", EVERY_RIGHT, {"other"})
    neighbour = studio.client("neighbour")
    for method, pattern, path in routes:
        if pattern in (*FOR_ALL, BY_TOKEN):
            assert "private" not in neighbour.get(path).text, pattern
            continue
        for query in ("", "?model=private"):
            assert status(studio, "neighbour", method, path + query) == 403, (method, pattern)
    assert_untouched(studio)


def test_records_need_the_right_to_read_logs(studio, routes):
    studio.host.add_user("outsider", {"view"})
    outsider = studio.client("outsider")
    for method, pattern, path in routes:
        if method == "GET" and re.search(
            r"\{run\}|records|download|timeline|series|files|days|keywords|/articles|./feed", pattern
        ):
            assert outsider.get(path).status_code == 403, pattern
    assert outsider.get("/api/models").json()["models"][0]["rights"] == ["view"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_another_site_cannot_use_an_admins_login(studio, routes, headers):
    for method, pattern, path in routes:
        if method != "GET":
            assert status(studio, "admin", method, path, **headers) == 403, (method, pattern)
    assert_untouched(studio)
    assert studio.admin.post("/api/models/private/runs", headers={"Origin": studio.origin}).status_code == 200


def test_the_manual_and_the_description_have_every_route(studio, routes):
    manual = (REPOSITORY / "docs/reference/http-api.md").read_text()
    described = {
        (method.upper(), path)
        for path, of in studio.admin.get("/openapi.json").json()["paths"].items()
        for method in of
    }
    served = {(method, pattern) for method, pattern, _ in routes if pattern.startswith("/api/")}
    assert {route for route in served if route[0] != "SOCKET"} <= described
    assert set(re.findall(r"^\| `([A-Z]+) (\S+)`", manual, re.MULTILINE)) == served | described
