"""An app on one URL whose pager and items work by script, in all the ways that its Back can behave."""

from sites import as_json, html

SHOW_LIST = "q('main').innerHTML = drawn"
# What the Back button does. The first five look right on some page.
BACKS = {
    "right": "list()",
    "resets the pager unseen": f"page = 0; {SHOW_LIST}",
    "skips a page unseen": f"page++; {SHOW_LIST}",
    "drops the filter unseen": f"filter = 'all'; {SHOW_LIST}",
    "counts unseen": "opened++; list()",
    "resets the pager": "page = 0; list()",
    "drops the item": f"{SHOW_LIST}; q(`[data-n='${{last}}']`).remove()",
    "reverses the list": f"{SHOW_LIST}; q('ul').append(...[...q('ul').children].reverse())",
    "sets a cookie": "document.cookie = 'opened=yes'; list()",
    "leads elsewhere": "location.href = '/elsewhere'",
    "leads to an error": "location.href = '/nowhere'",
    "wants a real click": "if (event.isTrusted) list()",
    "does nothing": "",
    "is missing": "",
}
# What a click on the second link of each page does.
LINK_HANDLERS = {
    "nothing": "",
    "stops the event": "event.stopPropagation()",
    "shows it in place": "event.preventDefault(); show(n)",
    "goes elsewhere": "event.preventDefault(); location.href = `/item/${n}?other`",
    "is overruled by the link": "location.href = `/item/${n}?other`",
    "changes the link": "event.target.search = '?changed'",
    "sets a cookie": "document.cookie = `opened=${n}`",
    "stores a value": "sessionStorage.opened = n",
    "names the window": "window.name = n",
    "counts the clicks": "event.preventDefault(); opened = clicks; show(n)",
}
_SCRIPT = """
let page = 0, filter = 'some', opened = 0, clicks = 0, last, drawn;
const get = async path => (await fetch(path)).json();
const list = async grows => {
  const {rows, more} = await get(`/rows/${page}?filter=${filter}&from=${GROWS && !grows ? 0 : page}`);
  const earlier = grows ? q('ul').innerHTML : '';
  const items = rows.map(n => `<li data-n="${n}">LINE</li>`).join('');
  q('main').innerHTML = drawn = `<ul>${earlier}${items}</ul>` + (more ? '<button class="next">Next</button>' : '') };
const show = async n => { last = n; HISTORY;
  q('main').innerHTML = `<h1>${await get('/data/' + n)} after ${opened} ${document.cookie}</h1><p>BUTTON</p>` };
const back = onpopstate = () => { BACK };
q('main').onclick = event => {
  const n = event.target.closest('li')?.dataset.n;
  if (event.target.matches('.next')) { page++; list(GROWS) }
  else if (event.target.matches('.back')) back();
  else if (event.target.matches('a')) { clicks++; if (event.target.closest('li:nth-child(2)')) { HANDLER } }
  else if (n) show(n) };
list();
"""
_SHOW_WHAT_WAS_KEPT = "q('h1').append(` ${document.cookie} ${sessionStorage.opened} ${window.name}`)"


def item_app(pages, per_page, *, back="right", link=None, history=False, grows=False):
    """The routes. With `link`, a key of `LINK_HANDLERS`, the items are links to pages of their own."""
    parts = {
        "LINE": "Row ${n}" if link is None else '<a href="/item/${n}">Row ${n}</a>',
        "HISTORY": "history.pushState(1, '')" * history,
        "BUTTON": '<button class="back">Back</button>' * (back != "is missing"),
        "BACK": BACKS[back],
        "HANDLER": LINK_HANDLERS[link or "nothing"],
        "GROWS": str(grows).lower(),
    }
    script = _SCRIPT
    for name, text in parts.items():
        script = script.replace(name, text)

    def rows(visit):
        first = 100 if visit.query["filter"] == "some" else 5000
        places = range(int(visit.query["from"]) * per_page, min(visit.number + 1, pages) * per_page)
        return as_json({"rows": [first + place for place in places], "more": visit.number + 1 < pages})

    return {
        "/": html("<main></main>", script),
        "/rows/*": rows,
        "/data/*": lambda visit: as_json(f"Item {visit.number}"),
        "/item/*": lambda visit: html(
            f"<h1>{visit.target} from {bool(visit.headers['Referer'])}</h1>", _SHOW_WHAT_WAS_KEPT
        ),
        "/elsewhere": html("<h1>Welcome</h1>"),
    }


def item_model(each, *, tabs=1, grows=False):
    return f"""
    site: {{concurrency: {tabs}, rate: 10000/s}}
    retries: 0
    timeout: 4s
    steps:
      - goto: ${{input}}
      - paginate: {{{"more" if grows else "next"}: .next}}
      - each: {each}
      - extract: {{row: .}}
      - click: .
      - extract: {{title: h1}}
    """
