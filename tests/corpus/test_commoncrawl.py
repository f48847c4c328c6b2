import base64
import gzip
import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import pytest

from commoncrawls import local_commoncrawl
from pagemodel.corpus.commoncrawl import CommonCrawl, cdx, columnar, ranks
from pagemodel.corpus.commoncrawl.captures import capture_in, raw_record
from pagemodel.errors import UsageError
from pagemodel.page.errors import Hopeless, Unavailable
from sites import Reply, most_at_once

OLD, NEW = "CC-MAIN-2019-09", "CC-MAIN-2024-10"
THEN = datetime(2019, 2, 20, tzinfo=UTC)
SHOP = [f"https://shop.example/item/{n}" for n in range(7)] + [
    "https://blog.shop.example/",
    "https://shop.example/items",
]


@pytest.fixture
def server(monkeypatch):
    with local_commoncrawl() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        for url in (*SHOP, "https://shop-two.example/"):
            server.add(NEW, url, f"<h1>{url}</h1>")
        server.add(OLD, SHOP[0], "<h1>old</h1>", THEN)
        yield server


def urls(entries):
    return sorted(entry.url for entry in entries)


def test_crawls_are_named_in_any_of_these_ways(server):
    for wanted, ids in {
        "latest": [NEW],
        "All": [OLD, NEW],
        "2019": [OLD],
        f"2020..2025, {OLD.lower()}": [OLD, NEW],
    }.items():
        assert [crawl.id for crawl in cdx.crawls(wanted)] == ids
    with pytest.raises(UsageError, match=f"no crawl is `2021`.*{NEW}"):
        cdx.crawls("2021")


def test_pages_are_read_to_the_last_one_request_at_a_time_through_trouble(server):
    server.troubles += [Reply("slow down", 503), Reply('{"url": "https://shop.exa')]
    with ThreadPoolExecutor(3) as threads:
        found = list(threads.map(lambda one: urls(cdx.find(NEW, one)), ["*.shop.example", SHOP[1], "none.example/"]))
    assert found == [sorted(SHOP), [SHOP[1]], []]
    assert most_at_once(server.site.visits) == 1


def test_a_failing_index_is_not_taken_for_an_empty_one(server):
    server.troubles += [Reply("<h1>Not Found</h1>", 404), *[Reply("", 503)] * 7]
    with pytest.raises(Hopeless, match="HTTP 404"):
        list(cdx.find(NEW, SHOP[0]))
    with pytest.raises(Unavailable, match="failed 7 times"):
        list(cdx.find(NEW, SHOP[0]))


def test_a_pause_that_is_no_number_is_refused(server, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_COMMONCRAWL_PAUSE", "2s")
    with pytest.raises(UsageError, match=r"takes seconds below 100, such as 0\.5, not `2s`"):
        list(cdx.find(NEW, SHOP[0]))


def test_a_record_comes_by_range_from_the_crawl_of_its_time(server):
    server.add(NEW, "https://cut.example/", "<h1>start", extra="WARC-Truncated: length\r\n")
    archive, (_, now) = CommonCrawl("all"), CommonCrawl("all").times(SHOP[0])
    assert [archive.nearest(SHOP[0], time).body for time in (THEN, now)] == [
        b"<h1>old</h1>",
        f"<h1>{SHOP[0]}</h1>".encode(),
    ]
    assert archive.nearest(SHOP[1], THEN) is None
    assert archive.nearest("http://www.cut.example/", now).truncated
    one, other = islice(cdx.find(NEW, "shop.example/*"), 2)
    with pytest.raises(Hopeless, match="another page"):
        capture_in(raw_record(one), other)
    server.site.routes["/data/*"] = Reply(b"x" * 10**6)
    with pytest.raises(Hopeless, match="HTTP 200 in answer to a request for a range"):
        raw_record(one)


@pytest.mark.long
def test_the_parquet_index_gives_many_domains_and_fetches_little(server):
    line = server.captures[NEW][0]
    server.captures[NEW] += [
        line | {"urlkey": f"org,n{n})/", "url": f"https://n{n}.org/{hash(str(n))}"} for n in range(40_000)
    ]
    server.write_parquet(NEW)
    server.write_parquet(OLD, without=["content_languages"])
    found = list(columnar.find([OLD, NEW], ["*.shop.example", "*.n777.org", "*.none.example"]))
    assert urls(found) == sorted([*SHOP, SHOP[0], f"https://n777.org/{hash('777')}"])
    assert found[0] == next(cdx.find(OLD, SHOP[0]))
    assert server.sent < max(map(len, server.files.values())) / 5
    assert urls(columnar.find([NEW], ["shop.example/item/*", "https://www.shop-two.example"])) == [
        "https://shop-two.example/",
        *SHOP[:7],
    ]


def test_ranks_of_names_as_people_type_them(server):
    server.graphs = ["cc-main-new", "cc-main-old"]
    rows = "#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev\t#n_hosts\n1\t3.1E7\t2\t0.01\tuk.co.shop\t12\n2\t9.5\t1\t0.02\tde.xn--bcher-kva\t1\n"
    server.files["projects/hyperlinkgraph/cc-main-new/domain/cc-main-new-domain-ranks.txt.gz"] = gzip.compress(
        rows.encode()
    )
    found = ranks.look_up(["https://WWW.Shop.co.uk/page", "bücher.de", "none.example"], "domain", None)
    assert [(row["harmonic"], row["pagerank_position"], row["hosts"]) for row in found] == [
        (3.1e7, 2, 12),
        (9.5, 1, 1),
        (None,) * 3,
    ]
    with pytest.raises(Hopeless, match="no ranks of cc-main-old"):
        ranks.look_up(["a.example"], "host", "cc-main-old")


def test_fetched_captures_are_an_archive(server, cli, tmp_path):
    (tmp_path / "domains.csv").write_text("\ufeffDomain;Owner\r\n\r\nWWW.shop-two.example;Ann\r\n".lower())
    done = cli(
        "commoncrawl", "fetch", "--file", "domains.csv", "--column", "domain", "-o", "a.warc.gz", **server.environment
    )
    assert done.returncode == 0, done.stderr
    assert b"<h1>https://shop-two.example/</h1>" in gzip.decompress((tmp_path / "a.warc.gz").read_bytes())


@pytest.mark.skipif("PAGEMODEL_TEST_RECORDINGS" not in os.environ, reason="it names a folder with cdx-api/ and index/")
def test_recorded_exchanges_and_the_published_schema(server):
    folder = Path(os.environ["PAGEMODEL_TEST_RECORDINGS"])
    schema = json.loads((folder / "index" / "cc-index-schema-flat.json").read_text())
    assert set(columnar._COLUMNS) <= {field["name"] for field in schema["fields"]}
    exchanges = [json.loads(line) for file in sorted((folder / "cdx-api").glob("*.jsonl")) for line in file.open()]
    [listed, *_] = [one for one in exchanges if one["url"].endswith("collinfo.json")]
    server.site.routes["/index/collinfo.json"] = Reply(listed["response_text"])
    assert len(cdx.crawls("all")) == len(json.loads(listed["response_text"]))
    entries = {}
    for one in (one for one in exchanges if one["url"].endswith("-index") and "commoncrawl.org" in one["url"]):
        status, page = one["response_status_code"], (one["request_params"] or {}).get("page", 0)
        if status < 500 and "showNumPages" not in one["request_params"]:
            lines = cdx._lines(page, status, one["response_text"].encode())
            assert (lines is None, bool(lines)) == (status == 400, status == 200)
            entries |= {entry.filename: entry for entry in (cdx._entry("any", line) for line in lines or ())}
    ranges = [one for one in exchanges if one["response_status_code"] == 206]
    for one in ranges:
        entry = entries[one["url"].split("/", 3)[3]]
        assert capture_in(base64.b64decode(one["response_text"]), entry).status == entry.status
    assert ranges
