"""The editor's session, spoken to as its page does. Things stand at known points, so no picture need be read."""

import json
import textwrap
from contextlib import ExitStack

import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from pagemodel.crawl.manners.hosts import parse_networks
from pagemodel.crawl.secrets import Secret
from pagemodel.studio.editor import _session
from row_pages import SHOP, STYLE, card, page
from sites import as_json, moved
from studios import BRISK


class Editor:
    def __init__(self, studio, socket):
        self.studio, self.socket, self.pictures, self.text = studio, socket, [], ""
        self.ready = self.hear("ready")

    def hear(self, kind):
        while True:
            message = self.socket.recv(60)
            if isinstance(message, bytes):
                self.pictures.append(message)
            elif (message := json.loads(message))["type"] == kind:
                return message
            else:
                assert message["type"] != "notice", message

    def say(self, answer, **message):
        self.socket.send(json.dumps(message))
        return self.hear(answer)

    def show(self, text=None, at=(99,), **options):
        self.text = BRISK + textwrap.dedent(text) if text else self.text
        return self.say("state", do="show", text=self.text, at=at, **options)

    def pick(self, row):
        return self.say("selection", do="pick", x=12, y=40 * row + 10)

    def act(self, action, **values):
        edit = self.say("edit", do="act", action=action, values=values)
        assert edit["of"] == self.text
        draft = self.studio.admin.post("/api/drafts", json={"text": self.text, "data": edit["data"]}).json()
        assert not draft["problems"]
        self.text, self.data = draft["text"], draft["data"]
        return self.show(at=edit["at"], part=edit["part"])


@pytest.fixture
def open_editor(studio):
    with ExitStack() as sockets:

        def opened(query=""):
            url = f"{studio.url.replace('http', 'ws')}/api/editor{query}"
            socket = connect(url, additional_headers={"Cookie": "user=admin"}, proxy=None, max_size=None)
            return Editor(studio, sockets.enter_context(socket))

        yield opened


@pytest.mark.parametrize(
    "grid",
    [
        "<h1>Name</h1><main style='height: 120px; overflow: auto'>ROWS</main>",
        "<main style='height: 160px; overflow: auto'><h1 style='position: sticky; top: 0'>Name</h1>ROWS</main>",
    ],
    ids=["above the pane", "sticky"],
)
def test_rows_that_are_scrolled_under_a_header_are_not_outlined(open_editor, serve, grid):
    style = "<style>* { margin: 0 } h1, p { height: 40px }</style>"
    rows = "".join(f"<p>Row {number}</p>" for number in range(9))
    editor = open_editor()
    editor.show(f"steps:\n  - goto: {serve({'/': style + grid.replace('ROWS', rows)}).url}")
    editor.say("boxes", do="wheel", x=12, y=100, top=60)
    boxes = editor.say("selection", do="select", css="p")["selected"]
    assert [(top, height) for _, top, _, height in boxes] == [(40, 20), (60, 40), (100, 40), (140, 20)]


@pytest.mark.long
def test_suggest_says_that_the_key_is_gone_and_quotes_no_secret(studio, open_editor, serve):
    studio.host.secrets["token"] = Secret("hunter2", ())
    site = serve({"/": page("".join(card(number) for number in (1, 1, 2, 3)).replace("Item", "hunter2"))})
    editor = open_editor()
    steps = f"[{{goto: '{site.url}#${{secret.token}}'}}, {{each: .offer}}, {{extract: {{mine: h3}}}}]"
    editor.show(f"key: mine\nsteps: {steps}")
    edit = editor.say("edit", do="act", action="suggest")
    *_, repeated, key = edit["suggestion"]["doubts"]
    assert "came twice" in repeated
    assert "the model has no key" in key
    assert "hunter2" not in json.dumps(edit)


def test_a_list_is_built_by_pointing_and_an_edit_loads_no_page_again(open_editor, serve):
    site, editor = serve(SHOP), open_editor()
    editor.show(f"steps:\n  - goto: {site.url}")
    assert editor.pictures[0].startswith(b"\xff\xd8")
    outline = editor.say("outline", do="point", x=12, y=50)
    assert (outline["count"], [box[1] for box in outline["boxes"]]) == (3, [40, 120, 200])

    assert editor.pick(1)["offers"][0]["label"] == "Extract from each of 3"
    editor.act("each")
    editor.pick(4)  # in another item than the one that is previewed
    state = editor.act("extract")
    assert [record["price"] for record in state["records"]] == [19.5, 29.5, 39.5]
    assert editor.pick(7)["offers"][0]["action"] == "next"
    editor.act("next")
    editor.pick(0)
    editor.act("extract")
    assert [next(iter(step)) for step in editor.data["steps"]] == ["goto", "paginate", "each", "extract"]
    assert list(editor.data["steps"][3]["extract"].values())[-1] == {"css": "h1", "in": "page"}
    tour_of_further_pages = ["/?page=2", "/?page=3", "/"]
    assert [visit.target for visit in site.visits] == ["/robots.txt", "/", *tour_of_further_pages]

    state = editor.show(choices={"steps.1": "page 3"})
    assert (state["url"], state["variables"]["price"]) == (f"{site.url}?page=3", 79.5)
    assert state["choices"]["steps.1"]["labels"] == ["page 1", "page 2", "page 3"]
    assert editor.show(at=[1])["url"] == site.url


def test_a_second_suggestion_replaces_the_first_and_a_stopped_trial_repeats_nothing(open_editor, serve):
    site, editor = serve(SHOP), open_editor()
    editor.show(f"timeout: 0.3\nsteps:\n  - goto: {site.url}")
    editor.act("suggest")
    first = editor.text
    editor.act("suggest")
    assert editor.text == first
    assert [next(iter(step)) for step in editor.data["steps"]] == ["goto", "paginate", "each", "extract"]

    editor.say("progress", do="show", text=editor.text, at=[99], pages=9)
    editor.hear("progress")
    editor.socket.send(json.dumps({"do": "show", "text": editor.text, "at": [99], "pages": 9, "serial": 1}))
    while (state := editor.hear("state"))["serial"] != 1:
        pass
    assert [record["title"] for record in state["records"]] == [f"Item {number}" for number in range(1, 10)]
    assert state["verdict"]["standing"] == "whole"


def test_the_preview_passes_over_a_dead_proxy(open_editor, serve):
    site, dead, proxy = serve({}), serve({}), serve(SHOP)
    dead.close()
    text = f"site: {{proxy: [{dead.url}, {proxy.url}]}}\nsteps: [{{goto: {site.url}}}, {{extract: {{title: h1}}}}]"
    state = open_editor().say("state", do="show", text=text, at=[99])
    assert (state["records"], site.visits) == ([{"title": "Offers"}], [])


def test_examples_are_excluded_and_selectors_typed(open_editor, serve):
    cards = card(1) + card(2, "offer gift") + card(3) + card(4, price=False)
    site, editor = serve({"/": page(cards), "/item/*": SHOP["/item/*"]}), open_editor()
    editor.show(f"steps:\n  - goto: {site.url}")
    assert editor.pick(0)["count"] == 4
    assert editor.pick(2)["count"] == 3
    assert editor.act("follow")["choices"]["steps.1"]["labels"] == ["/item/1", "/item/3", "/item/4"]
    assert editor.say("selection", do="select", css="p[class]")["count"] == 1
    assert editor.act("extract")["records"] == [{"url": f"{site.url}item/1", "sku": "01"}]
    assert "p[class]" in editor.text
    assert [record["sku"] for record in editor.show(pages=5)["records"]] == ["01", "03", "04"]
    assert "Nothing on this page" in editor.say("notice", do="select", css=".none")["text"]

    state = editor.show(f"steps:\n  - goto: {site.url}\n  - each: .offer\n  - extract: {{p: .price}}\ntimeout: 0.3")
    assert state["verdict"]["left_out"] is None
    assert (state["record_count"], state["failures"]) == (3, ["Item 4: field `p`: nothing matches `.price`"])
    state = editor.show(f"steps:\n  - goto: {site.url}\n  - each: .offer:not(.gift)")
    assert "1 on this page, such as “Item 2 29.50 €”" in state["verdict"]["left_out"]
    [record] = editor.show(f"steps:\n  - goto: {site.url}\n  - each: .offer\n  - download: a")["records"]
    assert record["file"]["name"] == "1"


def test_frames_shadow_roots_forks_and_collects(open_editor, serve):
    frame = '<iframe src="/inner" style="border: 0; height: 160px; display: block"></iframe>'
    script = f"q('#host').attachShadow({{mode: 'open'}}).innerHTML = `{STYLE}<p class=note>deep</p>`"
    routes = {"/": page(f"<h1>Outer</h1>{frame}<div id=host></div>", script), "/inner": page(card(1) + card(2))}
    site, editor = serve(routes), open_editor()
    editor.show(f"steps:\n  - goto: {site.url}")
    editor.pick(5)
    assert editor.act("extract")["records"] == [{"note": "deep"}]
    assert [box[1] for box in editor.pick(2)["selected"]] == [80, 160]
    assert [record["price"] for record in editor.act("each")["records"]] == [19.5, 29.5]

    text = f"""
    steps:
      - goto: {site.url}inner
      - fork:
          - - extract: {{way: {{value: one}}}}
          - - collect: {{as: names, steps: [{{each: h3}}, {{extract: {{name: .}}}}]}}
    """
    assert editor.show(text)["records"] == [{"way": "one"}]
    assert editor.show(choices={"steps.1": "way 2"})["records"] == [{"names": [{"name": "Item 1"}, {"name": "Item 2"}]}]
    assert editor.show(at=[1, 1, 0, 0, 2])["records"] == [{"name": "Item 1"}, {"name": "Item 2"}]


def test_a_login_goes_into_setup_and_its_password_into_a_secret(studio, open_editor, serve):
    form = "<form method=post action=/in><input name=user><input name=pass type=password><button>Go</button></form>"
    routes = {
        "/": lambda visit: page("<h1>Hello ann, hunter2!</h1>" if visit.headers["Cookie"] else form),
        "/in": lambda visit: moved("/", **{"Set-Cookie": "s=1"} if visit.body == "user=ann&pass=hunter2" else {}),
    }
    site, editor = serve(routes), open_editor()
    assert "login" in [offer["action"] for offer in editor.show(f"steps:\n  - goto: {site.url}")["offers"]]
    stored = studio.admin.post("/api/secrets", json={"name": "shop", "value": "hunter2", "url": site.url}).json()
    assert studio.host.secrets["shop"] == ("hunter2", ("127.0.0.1",))
    editor.act("login", user="ann", value=stored["reference"])
    assert editor.pick(0)["text"] == "Hello ann, ${secret.shop}!"
    assert editor.act("extract")["records"] == [{"title": "Hello ann, ${secret.shop}!"}]
    assert len(site.asked("/in")) == 1
    assert "hunter2" not in editor.text
    (studio.host.folder / "shop.yaml").write_text(editor.text)
    run = studio.run("shop", engine="browser").run
    assert studio.admin.get(f"/api/runs/{run}").json()["status"] == "success"


def test_typing_choosing_pop_ups_and_a_browser_that_dies(open_editor, serve):
    body = """<input name=q onchange="q('h1').textContent = value"><select><option>S<option>M</select><h1></h1>
        <div style="position: fixed; inset: 0; background: grey"><button class=accept>Accept</button></div>"""
    site, editor = serve({"/": page(body, "q('.accept').onclick = (e) => e.target.parentNode.remove()")}), open_editor()
    others = set(psutil.Process().children(recursive=True))
    editor.show(f"steps:\n  - goto: {site.url}")
    editor.pick(0)
    editor.act("dismiss")
    assert editor.pick(0)["offers"][0]["asks"] == "text"
    editor.act("type", value="lamps")
    assert editor.pick(1)["offers"][0]["options"] == ["S", "M"]
    editor.act("choose", value="M")

    ours = set(psutil.Process().children(recursive=True)) - others
    [browser] = [one for one in ours if "chromedriver" in one.parent().name()]
    browser.kill()
    editor.show()
    assert editor.pick(2)["text"] == "lamps"


def test_a_failed_branch_opens_where_it_failed_and_is_mended_by_pointing(studio, open_editor, serve):
    odd = page('<h1>Item 8</h1><p class="code">08</p>')
    site = serve(SHOP | {"/item/8": odd})
    steps = f"  - goto: {site.url}\n  - paginate: {{next: .pager a}}\n  - follow: h3 a\n"
    run = studio.run(
        "shop", f"timeout: 0.3\nretries: 0\nsteps:\n{steps}  - extract:\n      sku: .sku  # the code\n"
    ).run
    with studio.host.engine.connect() as connection:
        branch = connection.exec_driver_sql("select branch from pagemodel.failures").scalar_one()
    site.visits.clear()

    editor = open_editor(f"?model=shop&run={run}&branch={branch}")
    editor.text = (studio.host.folder / "shop.yaml").read_text()
    state = editor.show(at=editor.ready["at"], choices=editor.ready["choices"])
    assert (state["url"], state["problem"]["step"]) == (f"{site.url}item/8", "steps.3")
    assert [offer["chosen"] for offer in state["choices"].values()] == ["page 3", "/item/8"]
    assert [visit.path for visit in site.visits] == ["/robots.txt", "/item/8"]
    assert editor.pick(1)["offers"][0]["label"] == "Use for sku"
    editor.act("mend")
    assert "      sku: .code  # the code\n" in editor.text


def test_shared_steps_are_previewed_and_never_mended_in_the_draft(studio, open_editor, serve):
    site = serve(SHOP | {"/item/2": page('<h1>Item 2</h1><p class="code">02</p>')})
    (studio.host.folder / "shared").mkdir()
    shared = '- goto: ${start}\n- follow: h3 a\n- extract: {sku: ".${kind}"}\n'
    (studio.host.folder / "shared/items.yaml").write_text(shared)
    model = (
        f"timeout: 0.3\nretries: 0\nsteps:\n  - use: shared/items.yaml\n    with: {{start: '{site.url}', kind: sku}}\n"
    )
    run = studio.run("shop", model).run
    [group] = studio.admin.get(f"/api/runs/{run}/failures").json()["groups"]
    assert (group["shared_file"], group["line"]) == ("shared/items.yaml", 3)
    assert group["source"][-1]["text"].startswith("- extract")
    [failed] = studio.admin.get(f"/api/runs/{run}/failures/{group['id']}").json()["branches"]

    editor = open_editor(f"?model=shop&run={run}&branch={failed['branch']}")
    editor.text = (studio.host.folder / "shop.yaml").read_text()
    state = editor.show(at=editor.ready["at"], choices=editor.ready["choices"])
    assert (state["url"], state["problem"]["step"]) == (f"{site.url}item/2", "steps.0")
    assert state["problem"]["text"].startswith("Line 3 of shared/items.yaml (used at line ")
    assert "mend" not in [offer["action"] for offer in editor.pick(1)["offers"]]

    editor.pick(0)
    editor.act("extract")
    afresh = open_editor("?model=shop")
    afresh.text = editor.text
    state = afresh.show()
    assert [list(record.values()) for record in state["records"]] == [["01", "Item 1"]]
    assert [next(iter(step)) for step in editor.data["steps"]] == ["use", "extract"]


def test_the_editor_keeps_to_robots_hosts_and_private_networks(studio, open_editor, serve, monkeypatch):
    other = serve(SHOP)
    site = serve({"/robots.txt": "\nUser-agent: *\nDisallow: /closed\n", "/": moved(other.url)})
    editor = open_editor()
    assert "robots.txt" in editor.show(f"steps:\n  - goto: {site.url}closed")["problem"]["text"]
    assert "allowed_hosts" in editor.show(f"steps:\n  - goto: {site.url}")["problem"]["text"]
    monkeypatch.setattr(studio.host, "private_networks", lambda: parse_networks(""))
    assert "PAGEMODEL_ALLOW_PRIVATE" in editor.show(f"steps:\n  - goto: {other.url}")["problem"]["text"]
    assert not other.visits
    assert not site.asked("/closed")


def test_sessions_are_capped_and_expire(open_editor, monkeypatch):
    monkeypatch.setenv("PAGEMODEL_EDITOR_SESSIONS", "0")
    with pytest.raises(ConnectionClosed, match=r"4429.*in use"):
        open_editor()
    monkeypatch.setenv("PAGEMODEL_EDITOR_SESSIONS", "9")
    monkeypatch.setattr(_session, "IDLE_SECONDS", 0.2)
    with pytest.raises(ConnectionClosed, match="4408"):
        open_editor().hear("state")


def test_a_paged_request_and_a_fetched_answer_are_previewed(open_editor, serve):
    def api(visit):
        after = int(visit.query.get("after", 0))
        return as_json({"items": [{"n": after + 1}], "next": None if after else 1})

    site = serve({"/": page("<h1>App</h1>", "fetch('/api')"), "/api": api})
    reading = "  - each: {json: '$.items[*]'}\n  - extract: {n: {json: $.n}}\n"
    request = f"{{url: '{site.url}api', query: {{after: '${{cursor}}'}}}}"
    paged = f"steps:\n  - paginate: {{request: {request}, cursor: {{json: $.next}}}}\n{reading}"
    editor = open_editor()
    assert editor.show(paged, pages=2)["records"] == [{"n": 1}, {"n": 2}]
    assert editor.show(f"steps:\n  - goto: {site.url}\n  - response: /api\n{reading}")["records"] == [{"n": 1}]


@pytest.mark.long
def test_the_way_back_is_written_with_the_first_field_of_an_item_or_by_pointing(open_editor, serve):
    script = """const rows = q('main').innerHTML;
        const detail = name => `<h1>${name}</h1><button class="back">Back</button><button class="all">Overview</button>`;
        q('main').onclick = ({target}) => q('main').innerHTML = target.matches('p') ? detail(target.textContent) : rows"""
    site, editor = serve({"/": page("<main><p>Ann</p><p>Bob</p></main>", script)}), open_editor()
    editor.show(f"steps:\n  - goto: {site.url}\n  - each: p\n  - click: .")
    editor.pick(0)
    editor.act("extract")
    assert editor.data["steps"][1] == {"each": {"css": "p", "back": ".back"}}
    assert editor.pick(1)["offers"][0]["label"] == "This leads back to the list"
    editor.say("selection", do="select", css=".all")
    editor.act("back")
    assert editor.data["steps"][1]["each"]["back"] == ".all"


GROWS = """
const more = () => q('main').insertAdjacentHTML('beforeend', '<p class=row>Later</p>');
%s.addEventListener('scroll', () => %s && more());
"""
AT_THE_BOTTOM = "scrollY + innerHeight > document.documentElement.scrollHeight - 5"
ENDLESS = {
    "at the bottom": ("<main>ROWS</main><p style='height: 3000px'>", GROWS % ("window", AT_THE_BOTTOM), "page"),
    "in a pane": ("<main style='height: 200px; overflow: auto'>ROWS</main>", GROWS % ("q('main')", "true"), "main"),
}
ROWS = "".join(f"<p class=row>Row {number}</p>" for number in range(30))


@pytest.mark.parametrize(("body", "script", "scroller"), ENDLESS.values(), ids=ENDLESS)
def test_a_list_that_grows_when_scrolled_is_not_taken_for_one_page(open_editor, serve, body, script, scroller):
    site = serve({"/": page(body.replace("ROWS", ROWS), script)})
    state = open_editor().show(f"steps: [{{goto: '{site.url}'}}, {{each: .row}}, {{extract: {{name: .}}}}]")
    assert (state["record_count"], state["verdict"]["standing"]) == (30, "short")
    assert state["verdict"]["remedy"] == {"before": ["steps", 1], "paginate": {"scroll": scroller}}


def test_a_list_that_does_not_grow_is_scrolled_back_and_not_loaded_again(open_editor, serve):
    site = serve({"/": page(f"<h1>Rows</h1><main>{ROWS}</main>")})
    editor = open_editor()
    state = editor.show(f"steps: [{{goto: '{site.url}'}}, {{each: .row}}]")
    assert "scrolling brought no more" in state["verdict"]["text"]
    assert (editor.pick(0)["text"], [visit.path for visit in site.visits]) == ("Rows", ["/robots.txt", "/"])


def test_a_selection_in_a_grid_is_said_to_be_of_the_rows_drawn(open_editor, serve):
    rows = "".join(f"<p style='position: absolute; top: {40 * row}px'>Row {row}</p>" for row in range(5))
    room = f"<main style='position: relative; height: 4000px'>{rows}</main>"
    grid = f"<div style='height: 200px; overflow: auto'>{room}</div>"
    editor = open_editor()
    editor.show(f"steps:\n  - goto: {serve({'/': page(grid)}).url}")
    [note] = editor.pick(1)["notes"]
    assert "These 5 are what the page has drawn so far" in note["text"]
