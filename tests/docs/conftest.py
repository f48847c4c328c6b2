import json

import pytest

from answer_files import XLSX, workbook
from sites import Reply, html, links, moved

PRICES = {"axe": "1,299.50", "saw": "20"}


def product(visit):
    name = visit.path.rpartition("/")[2]
    data = [{"@type": "WebSite", "name": "Shop"}, {"@type": "Product", "name": name, "offers": {"price": "1299.50"}}]
    return name in PRICES and (
        f"<h1>{name}</h1><p class=price>${PRICES[name]}</p><dl><dt>Weight<dd>2 kg</dl><p class=review>Good {name}</p>"
        f'<script type="application/ld+json">{json.dumps(data)}</script>'
    )


def news(visit):
    page = int(visit.query.get("page", 1))
    following = f'<a class=next href="?page={page + 1}">Next</a>' if page < 2 else ""
    return page <= 2 and f"<p class=count>2 stories</p><article><h2>Story {page}</h2></article>{following}"


def search(visit):
    hits = {None: "", "axe": "<p class=hit>Red axe</p>"}.get(visit.query.get("q"), "<p class=no-hits>Nothing</p>")
    return f"<form><input name=q></form>{hits}"


def login(visit):
    if visit.body == "user=ann&password=sesame":
        return moved("/orders", **{"Set-Cookie": "session=1"})
    fields = "<input id=user name=user><input id=password name=password type=password>"
    return f"<form class=login method=post>{fields}<button>Log in</button></form>"


def stock(visit):
    header = ["Product", "Boxes"]
    return Reply(workbook(Cheb=[header, ["saw", 1]], Brno=[header, ["axe", 2]]), type=XLSX)


def rates(visit):
    table = "<table id=rates><tr><th>Currency<th>Rate<tr><td>EUR<td>24.5</table>"
    return f"<h1>Rates of {visit.query.get('day')}</h1>{table}"


def xml(text):
    return Reply(text, type="application/xml")


OFFERS = """let n = 0;
const add = () => { q('main').innerHTML += `<p class=offer>Offer ${++n}</p>`; q('.more').hidden = n == 3 };
q('.more').onclick = () => setTimeout(add, 50); add();"""
STREAM = """let n = 0;
const add = () => q('main').insertAdjacentHTML('beforeend', `<p class=post style="height:110vh">Post ${++n}</p>`);
onscroll = () => n < 3 && scrollY + innerHeight > document.body.scrollHeight - 50 && add(); add();"""
STORES = "q('#town').onchange = e => q('main').innerHTML = `<p class=store>Store ${e.target.value}</p>`"
CONTACT = """q('.reject').onclick = () => q('#consent').remove();
q('.show-phone').onclick = () => q('main').innerHTML = '<p class=phone>555 0100</p>';"""
APP = """const rows = q('main').innerHTML;
    const detail = id => `<div class=detail><h1>${id}</h1><button class=back>Back</button></div>`;
    q('main').onclick = ({target}) => q('main').innerHTML = target.matches('.back') ? rows : detail(target.id)"""
BANNER = '<div id=consent style="position:fixed; inset:0; background:white"><button class=reject>No</button></div>'
TOWNS = "<select id=town><option value=''>All<option value=1>Brno<option value=2>Cheb</select>"

ROUTES = {
    "/": links(["/products", "/cart", "/gone"]),
    "/products": "".join(f"<div class=product><a href=/products/{name}>{name}</a></div>" for name in PRICES),
    "/products/*": product,
    "/news": news,
    "/offers": html("<main></main><button class=more>More</button>", OFFERS),
    "/stream": html("<main></main>", STREAM),
    "/search": search,
    "/stores": html(f"{TOWNS}<main></main>", STORES),
    "/login": login,
    "/orders": lambda visit: "<p class=order>A-1</p>" if visit.headers["Cookie"] else moved("/login"),
    "/contact": html(f"<main><button class=show-phone>Phone</button></main>{BANNER}", CONTACT),
    "/app": html("<main><p class=row id=Ann>First</p><p class=row id=Bob>Second</p></main>", APP),
    "/rates": rates,
    "/stock.xlsx": stock,
    "/events": "<p class=event>Fair, <i class=venue>Brno</i></p><p class=event>Talk</p>",
    "/map": html("<main>Map</main>", "window.places = [{town: 'Brno'}, {town: 'Cheb'}]"),
    "/sitemap.xml": xml("<sitemapindex><sitemap><loc>/part.xml</loc></sitemap></sitemapindex>"),
    "/part.xml": xml(
        f"<urlset>{''.join(f'<url><loc>/{p}</loc></url>' for p in ('news', 'products/saw', 'products/old'))}</urlset>"
    ),
    "/feed.xml": xml(
        "<rss><channel><item><link>/products/axe</link><pubDate>Sun, 01 Mar 2026 09:00:00 +0100</pubDate></item>"
        "</channel></rss>"
    ),
    "/gallery": "<figure><a href=/photo><img src=blank.gif data-src=one.jpg></a></figure>",
    "/photo": "<p class=author>Ann</p>",
    "/documents": "<li class=document><a href=/terms.pdf>Terms</a></li>",
    "/terms.pdf": Reply(b"%PDF-1.4", type="application/pdf"),
    "/careers": "<iframe id=jobs src=/jobs></iframe>",
    "/jobs": "<p class=job>Smith</p><p class=job>Clerk</p>",
}


@pytest.fixture
def cookbook_site(serve):
    return serve(ROUTES)
