import gzip
import io
import json
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from commoncrawls import local_commoncrawl
from databases import database, postgres  # noqa: F401
from pagemodel.errors import UsageError
from pagemodel.page.archive.files import WarcFiles
from pagemodel.page.errors import Hopeless

# Its host does not exist, so a test that touched the live site would fail.
SITE = "https://shop.invalid/"
MODEL = f"""
key: [name]
steps:
  - goto: {SITE}
  - follow: a
  - extract: {{name: h1, price: {{css: p, type: int}}, at: {{get: captured}}}}
"""


class Warc:
    def __init__(self, path):
        self.path, self.buffer = path, io.BytesIO()
        self.writer = WARCWriter(self.buffer)

    def add(self, url, body, day, status="200 OK", headers=(), kind="response", **fields):
        body = body.encode() if isinstance(body, str) else body
        head = StatusAndHeaders(status, [("Content-Type", "text/html"), *headers], "HTTP/1.1")
        fields = {"WARC-Date": f"{day}T10:00:00Z"} | {f"WARC-{name.replace('_', '-')}": v for name, v in fields.items()}
        record = self.writer.create_warc_record(url, kind, io.BytesIO(body), len(body), "", fields, http_headers=head)
        self.write(record)
        return record.rec_headers

    def write(self, record):
        self.writer.write_record(record)
        self.path.write_bytes(self.buffer.getvalue())

    def visit(self, day, **prices):
        self.add(SITE, "".join(f"<a href=/{name}>x</a>" for name in prices), day)
        for name, price in prices.items():
            self.add(SITE + name, f"<h1>{name}</h1><p>{price}</p>", day)

    def nearest(self, url):
        return WarcFiles([str(self.path)]).nearest(url, datetime(2020, 1, 1, tzinfo=UTC))


@pytest.fixture
def warc(tmp_path):
    (tmp_path / "old_shop.yaml").write_text(MODEL)
    return Warc(tmp_path / "other.warc.gz")


def test_each_visit_goes_into_history_at_its_own_time(cli, warc, database, postgres):  # noqa: F811
    warc.visit("2021-06-01", lamp=12)
    warc.visit("2019-03-01", lamp=10, vase=5)
    done = cli("run", "old_shop.yaml", "--archive", warc.path, "--save", PAGEMODEL_DATABASE_URL=postgres)
    assert (done.returncode, json.loads(done.stdout)) == (
        0,
        {"name": "lamp", "price": 12, "at": "2021-06-01T10:00:00+00:00"},
    )
    with database.connect() as connection:
        query = "select as_of::date::text, change, key from pagemodel.changes where model = 'old_shop' order by 1, 3"
        assert connection.execute(sa.text(query)).all() == [
            ("2019-03-01", "added", "lamp"),
            ("2019-03-01", "added", "vase"),
            ("2021-06-01", "changed", "lamp"),
            ("2021-06-01", "removed", "vase"),
        ]


def test_a_page_that_is_missing_cut_off_or_of_another_year_fails_by_name(cli, warc):
    warc.add(SITE, "<a href=/lamp>x</a><a href=/none>x</a><a href=/cut>x</a><a href=/old>x</a>", "2020-01-01")
    warc.add(f"{SITE}lamp", "<h1>lamp</h1><p>1</p>", "2020-01-02")
    warc.add(f"{SITE}cut", "<h1>cut</h1><p>1", "2020-01-01", Truncated="length")
    warc.add(f"{SITE}old", "<h1>old</h1><p>1</p>", "2015-01-01")
    warc.visit("2024-01-01", later=1)
    done = cli("run", "old_shop.yaml", "--archive", warc.path.parent, "--date", "2020-12-31")
    assert (done.returncode, json.loads(done.stdout)["name"]) == (1, "lamp")
    for words in ("old_shop.yaml:5: follow: a", "no capture of this page", "only the start", "2015-01-01, too far"):
        assert words in done.stderr


def test_common_crawl(cli, warc):
    with local_commoncrawl() as server:
        for crawl, year in (("CC-MAIN-2023-14", 2023), ("CC-MAIN-2024-10", 2024)):
            server.add(crawl, SITE, "<a href=/lamp>x</a>", captured=datetime(year, 3, 20, tzinfo=UTC))
            server.add(crawl, f"{SITE}lamp", f"<h1>lamp</h1><p>{year}</p>", captured=datetime(year, 3, 22, tzinfo=UTC))
        done = cli("run", "old_shop.yaml", "--archive", "commoncrawl:all", "--date", "2023-12-31", **server.environment)
    assert json.loads(done.stdout) == {"name": "lamp", "price": 2023, "at": "2023-03-22T00:00:00+00:00"}, done.stderr


def test_records_as_other_tools_write_them(warc):
    day = "2020-01-01"
    first = warc.add(f"<{SITE}first>", gzip.compress(b"hello"), day, headers=[("Content-Encoding", "gzip")])
    warc.add(f"{SITE}again", "", day, kind="revisit", Payload_Digest=first["WARC-Payload-Digest"])
    warc.add(f"{SITE}chunks", "2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n", day, headers=[("Transfer-Encoding", "chunked")])
    warc.add("http://shop.invalid/moved", "", day, "301 Moved", [("Location", "https://www.shop.invalid/moved")])
    warc.add("https://www.shop.invalid/moved", "hello", day)
    posted = warc.add(f"{SITE}form", "thanks", day)
    head, link = StatusAndHeaders("/form HTTP/1.1", [], "POST"), {"WARC-Concurrent-To": posted["WARC-Record-ID"]}
    warc.write(warc.writer.create_warc_record(f"{SITE}form", "request", warc_headers_dict=link, http_headers=head))
    for url in (f"{SITE}first", f"{SITE}again", f"{SITE}chunks", "http://shop.invalid/moved"):
        assert warc.nearest(url).body == b"hello", url
    assert warc.nearest(f"{SITE}form") is warc.nearest(f"{SITE}FIRST") is None


def test_files_that_are_no_archives_or_damaged(warc):
    warc.visit("2020-01-01", lamp=1, vase="".join(map(str, range(3000))))
    whole = warc.path.read_bytes()
    warc.path.write_bytes(whole[:-500])
    assert b"lamp" in warc.nearest(f"{SITE}lamp").body
    with pytest.raises(Hopeless, match="damaged"):
        warc.nearest(f"{SITE}vase")
    for content, words in ((b"name,price\n", "no WARC"), (gzip.compress(gzip.decompress(whole)), "gunzip")):
        warc.path.write_bytes(content)
        with pytest.raises(UsageError, match=words):
            warc.nearest(SITE)


def test_a_compressed_body_that_another_tool_got_only_in_part(warc):
    page = "".join(f"<p>{number}" for number in range(500)).encode()
    zipped = [("Content-Encoding", "gzip")]
    warc.add(f"{SITE}cut", gzip.compress(page)[:400], "2020-01-01", headers=zipped)
    warc.add(f"{SITE}decoded", page, "2020-01-01", headers=zipped)
    assert warc.nearest(f"{SITE}decoded").body == page
    with pytest.raises(Hopeless, match="cut short"):
        warc.nearest(f"{SITE}cut")
