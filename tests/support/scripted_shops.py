"""A shop whose pages draw what an API gives, in each of the ways that APIs page."""

import json
import random
from dataclasses import dataclass
from urllib.parse import parse_qsl

from sites import as_json, html

PER_PAGE = 4

# `ask` gives a page's answer, and `draw` the markup of one of its entries.
LIST = """
let last = null, number = 0;
const get = async (url, options) => (await fetch(url, options)).json();
const post = (url, body) => get(url, {method: 'POST', headers: {'Content-Type': 'application/json'},
    body: JSON.stringify(body)});
const show = async () => { const [answer, entries, more] = await ask(); last = answer; number++;
    q('ul').innerHTML = entries.map(p => `<li class=item>${draw(p)}</li>`).join(''); q('.next').disabled = !more };
q('.next').onclick = show;
"""
CARD = """`<a class=name href="/item/${p.id}-${p.slug}">${p.title}</a> <b class=price>$${(p.cents / 100).toFixed(2)}</b>
    <i class=state>${p.available ? 'In stock' : 'Sold out'}</i> <u class=code>${p.id}</u>
    ${p.tags.map(tag => `<s class=tag>${tag.label}</s>`).join('')}`"""


def goods(count, seed=0):
    chance = random.Random(seed)
    ids = sorted(chance.sample(range(100, 900), count))
    return [
        {
            "id": id_,
            "slug": f"{chance.choice(['oak', 'ash', 'elm'])}-{chance.choice(['desk', 'stool'])}",
            "title": f" {chance.choice(['Tall', 'Low', 'Wide'])}  no. {chance.randrange(1000, 9999)}",
            "cents": chance.randrange(100, 99900),
            "available": place % 2 == 0,
            "tags": [{"label": label} for label in chance.sample(["new", "sale", "rare"], place % 3)],
        }
        for place, id_ in enumerate(ids)
    ]


def records_of(rows, url):
    """What the cards show."""
    return [
        {
            "name": " ".join(row["title"].split()),
            "url": f"{url}item/{row['id']}-{row['slug']}",
            "price": row["cents"] / 100,
            "state": "In stock" if row["available"] else "Sold out",
            "code": str(row["id"]),
            "tags": [tag["label"] for tag in row["tags"]],
        }
        for row in rows
    ]


@dataclass(frozen=True)
class Api:
    """`ask` is the body of the page's function. `answer` takes the rows and the visit, and gives the JSON."""

    ask: str
    answer: object

    def routes(self, rows, draw=CARD, first=""):
        """`first` is the markup of a first page that the server draws."""
        start = "number = 1" if first else "show()"
        script = f"const ask = async () => {{ {self.ask} }}, draw = p => {draw}; {LIST} {start}"
        page = html(f"<ul>{first}</ul><button class=next>Next</button>", script)
        return {"/": page, "/api*": lambda visit: as_json(self.answer(rows, visit))}


def _from(rows, start):
    return rows[start : start + PER_PAGE], start + PER_PAGE < len(rows)


def _by_number(rows, visit):
    items, more = _from(rows, (int(visit.query.get("page", 1)) - 1) * PER_PAGE)
    return {"items": items, "has_more": more}


def _by_path(rows, visit):
    return _from(rows, int(visit.path.removeprefix("/api/part-").removesuffix(".json")) * PER_PAGE)[0]


def _by_offset(rows, visit):
    return {"hits": {"total": len(rows), "rows": _from(rows, int(dict(parse_qsl(visit.body))["skip"]))[0]}}


def _by_next_url(rows, visit):
    start = int(visit.query.get("at", "0"), 16)
    items, more = _from(rows, start)
    return {"results": items, "next": f"/api?at={start + PER_PAGE:x}" if more else None}


def _by_last_id(rows, visit):
    later = [row for row in rows if row["id"] > int(visit.query["since_id"])]
    return {"data": later[:PER_PAGE]}


def _by_graphql(rows, visit):
    after = json.loads(visit.body)["variables"]["after"]
    start = int(after.removeprefix("YXJyYXljb25uZWN0aW9uOj")) if after else 0
    items, more = _from(rows, start)
    info = {"endCursor": f"YXJyYXljb25uZWN0aW9uOj{start + PER_PAGE}", "hasNextPage": more}
    return {"data": {"goods": {"edges": [{"node": item} for item in items], "pageInfo": info}}}


APIS = {
    "number": Api(
        "const a = await get(`/api?sort=id&_=${Date.now()}` + (number ? `&page=${number + 1}` : ''));"
        "return [a, a.items, a.has_more]",
        _by_number,
    ),
    "path": Api("const a = await get(`/api/part-${number}.json`); return [a, a, a.length == 4]", _by_path),
    "offset": Api(
        "const body = new URLSearchParams({draw: number + 1, skip: number * 4});"
        "const a = await get('/api', {method: 'POST', body}); return [a, a.hits.rows, number * 4 + 4 < a.hits.total]",
        _by_offset,
    ),
    "next URL": Api("const a = await get(last?.next ?? '/api'); return [a, a.results, a.next]", _by_next_url),
    "last id": Api(
        "const a = await get(`/api?since_id=${last?.data.at(-1).id ?? 0}`); return [a, a.data, a.data.length == 4]",
        _by_last_id,
    ),
    "GraphQL": Api(
        "const query = 'query Goods($after: String) { goods(after: $after) { pageInfo { endCursor hasNextPage } } }';"
        "const variables = {after: last?.data.goods.pageInfo.endCursor ?? null, shop: '12', first: 4};"
        "const a = await post('/api', {query, variables}), {edges, pageInfo} = a.data.goods;"
        "return [a, edges.map(edge => edge.node), pageInfo.hasNextPage]",
        _by_graphql,
    ),
    "one answer": Api(
        "const a = last ?? await get('/api');"
        "return [a, a.slice(number * 4, number * 4 + 4), number * 4 + 4 < a.length]",
        lambda rows, _: rows,
    ),
}
