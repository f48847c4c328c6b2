import json
import random

import networkx as nx
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from corpora import clueweb_record, packed, record, response
from pagemodel.corpus.analysis import ranks
from pagemodel.corpus.analysis.backlinks import backlinks
from pagemodel.corpus.analysis.pages import count_pages, pages_with
from pagemodel.corpus.analysis.similar import similar
from pagemodel.corpus.corpus import Corpus
from pagemodel.corpus.loader import load_file
from pagemodel.corpus.sources import file_sources
from pagemodel.corpus.technologies._matcher import Matcher
from pagemodel.corpus.technologies._rules import STARTER, read_rules
from pagemodel.corpus.technologies.survey import technologies
from pagemodel.errors import UsageError


@pytest.fixture
def corpus_of(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PAGEMODEL_CORPUS_URL", raising=False)

    def connect(pages, headers="", records=()):
        records = [*records, *(response(url, body.encode(), headers) for url, body in pages.items())]
        file = tmp_path / "pages.warc.gz"
        file.write_bytes(b"".join(map(packed, records)))
        load_file("web", *file_sources(str(file)))
        return Corpus.named("web").connect()

    return connect


@pytest.mark.parametrize(("seed", "edges"), [(0, 60), (1, 150), (2, 900)])
def test_ranks_agree_with_networkx(corpus_of, seed, edges):
    hosts = nx.relabel_nodes(nx.gnm_random_graph(100, edges, seed, directed=True), lambda n: f"h{n}.d{n % 40}.co.uk")
    pages = {
        f"https://{a}/": "".join(f"<a href=//{b}/{n}>x</a>" for b in (a, *hosts[a]) for n in (1, 2)) for a in hosts
    }
    domains = nx.relabel_nodes(hosts, lambda host: host.partition(".")[2])
    domains.remove_edges_from(list(nx.selfloop_edges(domains)))
    with corpus_of(pages) as connection:
        for by, graph in (("host", hosts), ("domain", domains)):
            found = list(ranks.ranks(connection, by))
            assert {row[by]: row["pagerank"] for row in found} == pytest.approx(
                nx.pagerank(graph, tol=1e-12, max_iter=999)
            )
            assert {row[by]: row["harmonic"] for row in found} == pytest.approx(nx.harmonic_centrality(graph))


def test_past_its_budget_harmonic_centrality_is_an_estimate(monkeypatch):
    edges = np.array(
        sorted(nx.gnm_random_graph(2000, 12_000, 0, directed=True).edges, key=lambda edge: edge[1]), np.int32
    )
    exact, is_exact = ranks.harmonic(*edges.T, 2000)
    monkeypatch.setattr(ranks, "MOST_STEPS", 800_000)
    estimate, is_exact_too = ranks.harmonic(*edges.T, 2000)
    assert (is_exact, is_exact_too) == (True, False)
    assert estimate == pytest.approx(exact, rel=0.05)


def test_similar_agrees_with_scikit_learn(corpus_of):
    rng = random.Random(0)
    topics = [[f"wört{topic}x{n}" for n in range(40)] + [f"Common{n}" for n in range(30)] for topic in range(8)]
    texts = {f"https://site{n % 8}x{n % 3}.example/{n}": " ".join(rng.choices(topics[n % 8], k=60)) for n in range(200)}
    urls, vectors = list(texts), TfidfVectorizer().fit_transform(texts.values())
    with corpus_of(texts) as connection:
        for number in (0, 77, 150):
            cosines = (vectors @ vectors[number].T).toarray()[:, 0]
            exact = {urls[n]: cosines[n] for n in np.argsort(-cosines)[1:11]}
            found = {row["url"]: row["similarity"] for row in similar(connection, urls[number][8:], "page", 10)}
            assert found == pytest.approx(exact, abs=1e-5)
        assert {row["domain"] for row in similar(connection, urls[0], "domain", 2)} == {
            "site0x1.example",
            "site0x2.example",
        }
        assert list(similar(connection, urls[0], "page", 5, "ja")) == []
        with pytest.raises(UsageError, match=f"no page .*; it has {urls[0]}"):
            similar(connection, f"{urls[0]}x", "page", 5)


def test_pages_are_found_by_a_phrase_and_listed_once(corpus_of):
    pages = {
        "https://a.example/": "<p>Die große&nbsp;<b>BRÜCKE</b></p><p>100% neu</p>",
        "https://b.example/": "Brücken",
    }
    rendered = record("https://b.example/", "<meta charset=utf-8>Brücken".encode(), "resource", "text/html")
    with corpus_of(pages, records=[rendered]) as connection:

        def found(phrase):
            return [row["url"] for row in pages_with(connection, phrase)]

        assert found("") == found("brücke") == list(pages)
        assert found(" Große  Brücke 100% ") == ["https://a.example/"]
        assert found("%neu") == []
        assert count_pages(connection) == 2


def test_backlinks_to_a_page_and_to_a_domain(corpus_of):
    pages = {
        "https://a.example/": "<a href=http://www.b.example/x/#top rel=nofollow>The  page</a><a href=//notb.example>no</a>",
        "https://b.example/": "<a href=/x>Ours</a><a href=//sub.b.example>Sub</a>",
    }
    with corpus_of(pages) as connection:

        def anchors(target, **options):
            return [(row["anchor"], row["nofollow"]) for row in backlinks(connection, target, **options)]

        assert anchors("B.example/x") == [("The page", True), ("Ours", False)]
        assert anchors("www.b.example") == [("The page", True)]
        assert len(anchors("b.example", internal=True)) == 3


def test_tracking_parameters_hide_no_backlink(corpus_of):
    links = {
        "plain": "/x?id=1&p=2",
        "tracked": "/x/?utm_source=feed&p=2&id=1&fbclid=a",
        "other": "/x?id=2&p=2&utm_source=feed",
        "bare": "/x?gclid=1",
    }
    body = "".join(f"<a href='//b.example{path}'>{anchor}</a>" for anchor, path in links.items())
    with corpus_of(
        {"https://a.example/": body, "https://b.example/x?utm_medium=a": "<a href=/x>own</a>"}
    ) as connection:

        def anchors(target):
            return {row["anchor"] for row in backlinks(connection, target)}

        assert anchors("b.example/x?id=1&p=2") == anchors("b.example/x?id=1&p=2&utm_term=a") == {"plain", "tracked"}
        assert anchors("b.example/x") == {"bare"}


def test_pages_without_a_date_count_in_every_analysis(corpus_of):
    block = b"HTTP/1.1 200 OK\nContent-Type: text/html\nServer: nginx\n\n<a href=//c.example/>old words</a>"
    undated = [clueweb_record(url, block) for url in (b"http://a.example/", b"http://b.example/", b"http://d.example/")]
    with corpus_of({"http://d.example/": "dated"}, records=undated) as connection:
        linking = [(row["url"], row["captured"]) for row in backlinks(connection, "c.example")]
        assert linking == [("http://a.example/", None), ("http://b.example/", None)]
        assert next(ranks.ranks(connection, "host"))["linked_from"] == 2
        assert [row["url"] for row in similar(connection, "a.example", "page", 5)] == ["http://b.example/"]
        assert [row["pages"] for row in technologies(connection, "technology", None, print)] == [2]


@pytest.mark.parametrize(
    ("rendered_at", "expected"),
    [
        ("2024-05-18T01:58:10Z", {"Nginx": "1.25.3", "jQuery": "3.7.1"}),
        ("2024-05-18T01:58:12Z", {"Nginx": "1.25.3", "jQuery": "3.7.1"}),
        ("2024-05-18T01:50:00Z", {"Nginx": "1.25.3", "jQuery": "3.7.1"}),
        ("2023-01-01T00:00:00Z", {"Nginx": "1.25.3", "jQuery": None}),
        ("2025-01-01T00:00:00Z", {"jQuery": "3.7.1"}),
    ],
)
def test_a_response_and_the_rendered_copy_of_its_visit_both_show_technologies(corpus_of, rendered_at, expected):
    url = "https://shop.example/"
    rendered = record(url, b"<script src=/jquery-3.7.1.min.js></script>", "resource", "text/html")
    rendered = rendered.replace(b"2024-05-18T01:58:10Z", rendered_at.encode())
    with corpus_of({url: "<script src=/jquery.js></script>"}, "Server: nginx/1.25.3\r\n", [rendered]) as connection:
        found = [(row["technology"], row["version"]) for row in technologies(connection, "page", None, print)]
    assert found == list(expected.items())


def test_the_starter_rules(corpus_of):
    body = """<meta name=Generator content="WordPress 6.4.2"><script src="/wp-includes/js/jquery.min.js?ver=3.7.1"></script>
        <script src=/wp-content/plugins/woocommerce/a.js></script><script>load("//googletagmanager.com/gtm.js")</script>"""
    headers, remarks = "Server: nginx/1.25.3\r\nSet-Cookie: _shopify_y=1; Path=/\r\n", []
    with corpus_of({"https://shop.example/": body}, headers) as connection:
        found = {row["technology"]: row["versions"] for row in technologies(connection, "domain", None, remarks.append)}
    versions = {"WordPress": ["6.4.2"], "jQuery": ["3.7.1"], "Nginx": ["1.25.3"]}
    assert (found, remarks) == (
        {name: [] for name in ("PHP", "WooCommerce", "Shopify", "Google Tag Manager")} | versions,
        [],
    )
    assert len(read_rules(STARTER).technologies) >= 60


def test_a_sites_own_version_after_a_script_is_not_the_librarys(corpus_of):
    body = "<script src=/libs/jquery/1.6.4/jquery.min.js?ver=4.9.15></script><script src=/vue.js?ver=6.1></script>"
    with corpus_of({"https://shop.example/": body}) as connection:
        found = {row["technology"]: row["versions"] for row in technologies(connection, "domain", None, print)}
    assert found == {"jQuery": ["1.6.4"], "Vue.js": []}


def test_the_format_of_rules(tmp_path):
    rules = {
        "Shop": {
            "cats": [6],
            "headers": {"X-Shop": ["^v(\\d+)(b)?\\;version:\\2?beta:\\1"]},
            "implies": "Lang\\;confidence:50",
        },
        "Lang": {"implies": ["Shop", "Unknown"]},
        "Plugin": {"html": "plugin", "requires": "Lang", "implies": "Runtime"},
        "Runtime": {},
        "Theme": {"html": "\\u0074heme[^]", "requiresCategory": 6, "excludes": "Rival"},
        "Rival": {"html": "theme"},
        "Orphan": {"html": "plugin", "requires": ["Absent"]},
        "Faint": {"html": ["plugin\\;confidence:25", "theme\\;confidence:25"], "cookies": {"fa_*": "\\;confidence:25"}},
        "Slow": {"html": "(a+)+$"},
        "Ahead": {"html": "plugin(?!x)"},
        "Scripted": {"js": {"x.y": ""}},
    }
    (tmp_path / "a.json").write_text(json.dumps(rules), "utf-8-sig")
    (tmp_path / "categories.json").write_text('{"6": {"name": "Ecommerce"}}')
    matcher = Matcher(read := read_rules(tmp_path))
    page = dict.fromkeys(("meta", "scripts", "url", "text")) | {"html": f"PLUGIN theme {'a' * 10_000}!"}
    page |= {"headers": [{"name": "x-shop", "value": "v12"}], "cookies": [{"name": "fa_12", "value": ""}]}
    sure = dict.fromkeys(("Plugin", "Runtime", "Theme"), ("", 100))
    assert matcher.detect(page) == {"Shop": ("12", 100), "Lang": ("", 50), "Faint": ("", 75), **sure}
    assert ([one.technology for one in matcher.unsupported], read.unreachable) == (["Ahead"], ["Scripted"])
    assert read.technologies["Shop"].categories == ["Ecommerce"]
    (tmp_path / "b.json").write_text('{"Odd": {"headers": "nginx"}}')
    with pytest.raises(UsageError, match="the rule of Odd"):
        read_rules(tmp_path)
