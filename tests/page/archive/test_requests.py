import gzip
import json

from sites import as_json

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


def test_a_link_header_that_a_browser_met_is_replayed(recording, serve):
    def respond(visit):
        n = int(visit.query.get("p", 0))
        return as_json({"items": [n]}, headers={"Link": f'<?p={n + 1}>; rel="{"next" if n < 2 else "help"}"'})

    model = "steps:\n  - goto: ${input}\n  - paginate: {next: {header: Link}}\n"
    records = recording.record(model + ITEMS, serve({"/": respond}))
    assert len(records) == 3
    assert recording.replay() == (records, [])
