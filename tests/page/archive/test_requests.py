import gzip
import json

import pytest

from sites import Reply, as_json

SECRET = 'k+7"Hq=2'
ITEMS = "  - each: {json: '$.items[*]'}\n  - extract: {n: {json: $}}\n"


def test_posts_to_one_url_are_told_by_their_bodies_and_replay_without_the_secret(recording, serve):
    def respond(visit):
        n = int(json.loads(visit.body)["after"] or 0)
        return as_json({"items": [n]}, headers={"X-Next-Token": n + 1 if n < 2 else ""})

    model = """steps:
  - paginate:
      request:
        url: ${input}
        query: {key: "${secret.K}"}
        headers: {Authorization: "Bearer ${secret.K}"}
        body: {key: "${secret.K}", after: "${cursor}"}
      cursor: {header: X-Next-Token}
"""
    records = recording.record(model + ITEMS, serve({"/": respond}), "auto", SECRET)
    assert records == [{"n": 0}, {"n": 1}, {"n": 2}]
    assert b"Hq" not in gzip.decompress(recording.file.read_bytes())
    assert recording.replay() == (records, [])
    _, [cause] = recording.replay(model.replace("after:", "since:") + ITEMS)
    assert "no capture" in cause


@pytest.mark.parametrize(
    "spelled", ["k%2b7%2fHq%3d2", "k%2B7/Hq%3D2", "k%2B7\\/Hq%3D2", "k+7\\/Hq=2", "k+7/Hq\\u003d2"]
)
def test_a_key_that_an_api_repeats_in_its_own_spelling_is_masked(recording, serve, spelled):
    site = serve({"/": Reply(f'{{"items": [1], "asked": "{spelled}"}}', type="application/json")})
    model = 'steps:\n  - request: {url: "${input}", query: {key: "${secret.K}"}}\n'
    records = recording.record(model + ITEMS, site, "auto", "k+7/Hq=2")
    assert b"Hq" not in gzip.decompress(recording.file.read_bytes())
    assert recording.replay() == (records, [])


def test_a_link_header_that_a_browser_met_is_replayed(recording, serve):
    def respond(visit):
        n = int(visit.query.get("p", 0))
        return as_json({"items": [n]}, headers={"Link": f'<?p={n + 1}>; rel="{"next" if n < 2 else "help"}"'})

    model = "steps:\n  - goto: ${input}\n  - paginate: {next: {header: Link}}\n"
    records = recording.record(model + ITEMS, serve({"/": respond}))
    assert len(records) == 3
    assert recording.replay() == (records, [])
