import gzip

from sites import as_json, html

SECRET = 'sés"ame'
SCRIPT = """let n = 0;
q('button').onclick = async () => {
  await (await fetch('/api/' + ++n, {method: 'POST', body: q('input').value})).json(); q('button').hidden = n == 3 }"""
MODEL = """
steps:
- goto: ${input}
- fill: {css: input, value: "${secret.KEY}"}
- fill: {css: "[type=file]", value: list.txt}
- click: button
- paginate: {more: button}
- response: /api/
- each: {json: "$.items[*]"}
- extract: {n: {json: $}}
"""


def test_answers_and_uploads_are_replayed_with_no_browser_and_no_secret(recording, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.txt").write_text("axe")
    page = html("<input type=password><input type=file><button>More</button>", SCRIPT)
    site = serve({"/": page, "/api/*": lambda visit: as_json({"items": [visit.number], "key": visit.body})})

    records = recording.record(MODEL, site, secret=SECRET)
    recording.webdriver = None

    assert records == [{"n": 1}, {"n": 2}, {"n": 3}]
    assert recording.replay() == (records, [])
    assert b'"ame' not in gzip.decompress(recording.file.read_bytes())
