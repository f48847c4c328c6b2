import json
import re
from urllib.parse import urlencode

import pytest

from repository import REPOSITORY
from sites import as_json

PAGE = (REPOSITORY / "docs/guides/apis.md").read_text(encoding="utf-8")
MODELS = dict(re.findall(r"^### ([^\n]+)\n.*?```yaml\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
ITEMS = [{"id": number} for number in range(1, 6)]


def batch(start):
    """Two items, and whether more follow."""
    return ITEMS[start : start + 2], start + 2 < len(ITEMS)


def search(visit):
    return json.loads(visit.body) == {"status": "open", "archived": False} and as_json({"items": ITEMS})


def pages(visit):
    page = int(visit.query.get("page", 1))
    items, has_more = batch(2 * page - 2)
    following = f"{visit.path}?{urlencode(visit.query | {'page': page + 1})}" if has_more else None
    return as_json({"count": len(ITEMS), "items": items, "next": following, "isLast": not has_more, "last_page": 3})


def offsets(visit):
    items, _ = batch(json.loads(visit.body)["paging"]["offset"])
    return as_json({"count": len(ITEMS), "items": items})


def linked(visit):
    start = int(visit.query.get("start", 0))
    items, has_more = batch(start)
    link = '</linked>; rel="first"' + f', </linked?start={start + 2}>; rel="next"' * has_more
    return as_json(items, headers={"Link": link, "X-Total-Count": len(ITEMS)})


def cursors(visit):
    start = int(visit.query.get("cursor", "c+0=").strip("c+="))
    items, has_more = batch(start)
    following = f"c+{start + 2}=" * has_more
    return as_json({"items": items, "next_cursor": following}, headers={"X-Next-Cursor": following})


def charges(visit):
    items, has_more = batch(int(visit.query.get("starting_after", 0)))
    return as_json({"data": items, "has_more": has_more})


def graphql(visit):
    items, has_more = batch(int(json.loads(visit.body)["variables"]["after"] or 0))
    position = {"endCursor": str(items[-1]["id"]), "hasNextPage": has_more}
    return as_json({"data": {"items": {"nodes": items, "pageInfo": position}}})


@pytest.fixture
def api(serve):
    return serve(
        {
            "/search": search,
            "/pages": pages,
            "/offsets": offsets,
            "/linked": linked,
            "/cursors": cursors,
            "/charges": charges,
            "/graphql": graphql,
            "/projects": as_json([{"slug": "a"}, {"slug": "b"}]),
            "/projects/a": as_json({"items": ITEMS[:3]}),
            "/projects/b": as_json({"items": ITEMS[3:]}),
        }
    )


@pytest.fixture
def run_recipe(crawl, api):
    """With the default engine, and no browser to be had."""

    def run(title, *edit):
        model = MODELS[title].replace("https://api.example/", api.url)
        return crawl(model.replace(*edit) if edit else model, engine="auto", driver=None)

    return run


@pytest.mark.parametrize("title", MODELS)
def test_recipe(title, run_recipe):
    assert run_recipe(title).column("id") == [1, 2, 3, 4, 5]


def test_a_step_that_skips_records_fails_the_run(run_recipe):
    assert "Set `step`" in run_recipe("Offsets", "step: 2", "step: 3").cause


def test_the_last_record_leads_to_an_empty_page_without_a_flag(run_recipe):
    assert run_recipe("After the last record", "while: {json: $.has_more}", "").column("id") == [1, 2, 3, 4, 5]


def test_a_cursor_starts_from_the_value_in_the_url(run_recipe):
    assert run_recipe("Cursor", "/cursors", "/cursors?cursor=2").column("id") == [3, 4, 5]


def test_the_table_has_every_paginator_and_login_of_dlt():
    from dlt.sources.rest_api.config_setup import AUTH_MAP, PAGINATOR_MAP

    names = {kind.__name__ for kind in [*PAGINATOR_MAP.values(), *AUTH_MAP.values()] if kind}
    assert {name for name in names if f"`{name}`" not in PAGE} == set()
