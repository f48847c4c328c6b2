"""What a page shows only after its requests and timers are over."""

import threading

import pytest
from websockets.sync.server import serve as serve_sockets

from sites import html

FAR_DOWN = "<div style='height: 20000px'></div>"
COUNT = """const count = () => { const start = performance.now(); const draw = () => {
    const share = Math.min((performance.now() - start) / 900, 1);
    q('b').textContent = Math.round(1250 * share).toLocaleString('en');
    if (share < 1) requestAnimationFrame(draw) }; requestAnimationFrame(draw) };"""
COUNTERS = {
    "by frames": ("", COUNT + "count()"),
    "by an interval": (
        "",
        "let n = 0; const stop = () => clearInterval(t);"
        "const t = setInterval(() => { q('b').textContent = n += 50; if (n == 1250) stop() }, 40)",
    ),
    "once in view": (
        FAR_DOWN,
        COUNT + "new IntersectionObserver(([e]) => e.isIntersecting && count()).observe(q('b'))",
    ),
}
FRAMES = {
    "by attribute": ("<iframe loading=lazy src=/inner></iframe>", ""),
    "by script": (
        "<iframe data-src=/inner></iframe>",
        "new IntersectionObserver(([{isIntersecting, target}]) => {"
        "if (isIntersecting && !target.src) target.src = target.dataset.src }).observe(q('iframe'))",
    ),
}


@pytest.mark.parametrize(("above", "script"), COUNTERS.values(), ids=COUNTERS)
def test_a_number_that_counts_up_is_read_at_its_end(serve, crawl, above, script):
    site = serve({"/": html(f"<h1>Sold</h1>{above}<b>0</b>", script)})
    found = crawl('steps:\n- goto: "${input}"\n- extract: {n: {css: b, type: int}, what: h1}', site)
    assert found.column("n") == [1250]
    assert found.noted("reread") == {"n"}


@pytest.mark.parametrize(("frame", "script"), FRAMES.values(), ids=FRAMES)
def test_a_lazy_frame_is_loaded(serve, crawl, frame, script):
    site = serve({"/": html(FAR_DOWN + frame, script), "/inner": "<p>Inside</p>"})
    found = crawl('steps:\n- goto: "${input}"\n- extract: {text: {css: iframe >>> p, optional: true}}', site)
    assert found.column("text") == ["Inside"]
    assert found.noted("reread") == {"text"}


def test_every_batch_from_a_socket_is_awaited(serve, crawl):
    closing = threading.Event()

    def talk(socket):
        for message in ("", *(f"<li>{n}</li>" for n in range(8))):
            socket.send(message)
            closing.wait(0.35)
        closing.wait()

    with serve_sockets(talk, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        script = f"""new WebSocket('ws://127.0.0.1:{server.socket.getsockname()[1]}').onmessage =
            event => q('ul').insertAdjacentHTML('beforeend', event.data)"""
        found = crawl(
            'steps:\n- goto: "${input}"\n- each: li\n- extract: {n: .}', serve({"/": html("<ul></ul>", script)})
        )
        closing.set()
    assert found.column("n") == list("01234567")
    assert found.noted("uncovered")
