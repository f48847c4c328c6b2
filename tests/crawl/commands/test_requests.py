"""`request`: what is sent, and what becomes of the answer."""

import json

from sites import as_json


def echo(visit):
    return as_json({"method": visit.method, "target": visit.target, "body": visit.body})


def test_a_body_keeps_its_types(crawl, serve):
    site = serve({"/ids": as_json({"id": 7, "tags": ["a"]}), "/": echo})
    model = """
    steps:
      - request: ${input}ids
      - extract: {id: {json: $.id}, tags: {json: $.tags}}
      - request:
          url: /?a=1&b=2
          query: {b: "x&y", gone: null, tag: "${tags}"}
          body: {n: 3, on: true, value: null, text: "3", zip: 01234, id: "${id}", in: "#${id}", tags: "${tags}"}
      - extract: {body: {json: $.body}, target: {json: $.target}}
    """
    [record] = crawl(model, site, engine="http").records
    sent = {"n": 3, "on": True, "value": None, "text": "3", "zip": "01234", "id": 7, "in": "#7", "tags": ["a"]}
    assert json.loads(record["body"]) == sent
    assert record["target"] == "/?a=1&b=x%26y&tag=a"
    assert site.visits[-1].headers["Content-Type"] == "application/json"
