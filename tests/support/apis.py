"""A JSON API that pages in one of many ways, the model that reads it, and what can go wrong with its answers."""

import json
import random
from dataclasses import replace
from typing import ClassVar

from shops import MISHAPS, TIMEOUT, Sabotage
from sites import as_json

AUTH = "headers: {Authorization: Bearer open}"
PAGING = {
    "cursor": "paginate: {request: {url: '${input}', query: {after: '${cursor}'}, AUTH}, cursor: {json: $.cursor}}",
    "header cursor": "paginate: {request: {url: '${input}?after=${cursor}', AUTH}, cursor: {header: X-Cursor}}",
    "last id": """paginate:
      {request: {url: '${input}', query: {after: '${cursor}'}, AUTH}, cursor: {json: '$.items[-1].id'}}""",
    "graphql": """paginate:
      request: {url: '${input}', body: {query: stock, variables: {after: '${cursor}'}}, AUTH}
      cursor: {json: $.data.stock.pageInfo.endCursor}
      while: {json: $.data.stock.pageInfo.hasNextPage}""",
    "link": "request: {url: '${input}', AUTH}\n  - paginate: {next: {header: Link}}",
    "next url": "request: {url: '${input}', AUTH}\n  - paginate: {next: {json: $.next}}",
    "numbered": "paginate: {request: {url: '${input}', query: {page: '${page}'}, AUTH}}",
    "offsets": "paginate: {request: {url: '${input}', body: {variables: {after: '${page}'}}, AUTH}, start: 0, step: 3}",
}
SIZE = 3


class Api:
    """Ids count from 1, so the last id of a page is also the offset of the next."""

    def __init__(self, seed, form=None):
        chance = random.Random(f"api {seed}")
        self.form = form or list(PAGING)[seed % len(PAGING)]
        self.length = chance.randint(4, 13)
        self.count = chance.choice([None, "json", "header"])
        self.has_flag = self.form == "graphql" or chance.random() < 0.5
        self.engine = chance.choice(["auto", "http", "browser"])
        self.records = [{"id": n} for n in range(1, self.length + 1)]
        self.routes = {"/": self.respond}

    def __repr__(self):
        return f"Api({self.form}, {self.length} items, count {self.count}, flag {self.has_flag}, {self.engine})"

    @property
    def model(self):
        items = "$.data.stock.items" if self.form == "graphql" else "$.items"
        return (
            f"key: id\ntimeout: {TIMEOUT}\nretries: 1\nsteps:\n  - {PAGING[self.form].replace('AUTH', AUTH)}\n"
            f"  - each: {{json: '{items}[*]'}}\n  - extract: {{id: {{json: $.id}}}}\n"
        )

    def respond(self, visit):
        if visit.headers["Authorization"] != "Bearer open":
            return as_json({"detail": "no token"}, status=401)
        asked = json.loads(visit.body)["variables"] if visit.body else visit.query
        start = int(asked.get("after") or 0) + (int(asked.get("page", 1)) - 1) * SIZE
        end = min(start + SIZE, self.length)
        has_more = end < self.length
        answer = {"items": self.records[start:end]}
        headers = {}
        if self.count == "json":
            answer["totalCount"] = self.length
        if self.count == "header":
            headers["X-Total-Count"] = self.length
        if self.form == "graphql":
            answer["pageInfo"] = {"endCursor": str(end), "hasNextPage": has_more}
            return as_json({"data": {"stock": answer}}, headers=headers)
        if self.has_flag:
            answer["has_more"] = has_more
        if self.form == "cursor":
            answer["cursor"] = end if has_more else None
        if self.form == "next url":
            answer["next"] = f"/?after={end}" if has_more else None
        if self.form == "header cursor":
            headers["X-Cursor"] = end if has_more else ""
        if self.form == "link" and has_more:
            headers["Link"] = f'</>; rel="first", </?after={end}>; rel="next"'
        return as_json(answer, headers=headers)


def _changed(change):
    def mishap(good):
        whole = json.loads(good.body)
        headers = dict(good.headers)
        change(whole, whole.get("data", {}).get("stock", whole), headers)
        return replace(good, body=json.dumps(whole), headers=headers)

    return mishap


def _some_data(whole, answer, _):
    answer["items"] = answer["items"][1:]
    whole["errors"] = [{"message": "a shard is down"}]


def _no_way_on(_, answer, headers):
    for holder, key in [(answer, "cursor"), (answer, "next"), (answer.get("pageInfo", {}), "endCursor")]:
        if key in holder:
            holder[key] = None
    headers.pop("Link", None)
    headers.pop("X-Cursor", None)


def _back_to_the_start(_, answer, headers):
    for holder, key in [(answer, "cursor"), (answer.get("pageInfo", {}), "endCursor"), (headers, "X-Cursor")]:
        if holder.get(key):
            holder[key] = "0"


class ApiSabotage(Sabotage):
    """Its `target` is a request's path and body."""

    mishaps: ClassVar[dict] = MISHAPS | {
        "errors and no data": lambda _: as_json({"data": None, "errors": [{"message": "Throttled"}]}),
        "errors and some data": _changed(_some_data),
        "null for the list's holder": lambda _: as_json({"data": {"stock": None}}),
        "no way on": _changed(_no_way_on),
        "back to the start": _changed(_back_to_the_start),
    }

    @staticmethod
    def target_of(visit):
        return f"{visit.target}#{visit.body}"

    def over(self, routes):
        respond = super().over(routes)["/"]
        return {"/": lambda visit: respond(replace(visit, target=self.target_of(visit)))}
