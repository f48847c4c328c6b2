"""How long the editor's outline takes to follow the pointer, from the pointer's event to the frame that shows it.

It uses the tests' light host: the real studio, Postgres and browser on loopback, without Airflow around them.
"""

import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

from pagemodel.page import WebDriver
from pagemodel.stack._ports import free_port
from pagemodel.stack.demo.shop import demo_shop
from pagemodel.stack.driver import local_capabilities, local_driver
from pagemodel.stack.postgres import local_postgres
from pagemodel.store.database import connect
from sites import Site
from studios import LightHost, opened_browser, served_studio

MOVES = 150
MOVE = """
const [across, down, done] = arguments, screen = document.querySelector(".screen"), box = screen.getBoundingClientRect();
const began = performance.now(), watcher = new MutationObserver(() => {
  watcher.disconnect();
  requestAnimationFrame(() => done(performance.now() - began));
});
const count = document.querySelector(".count");
count.hidden = false;  // every answer sets this, even one that outlines nothing
watcher.observe(count, {attributes: true, childList: true});
screen.dispatchEvent(new PointerEvent("pointermove", {clientX: box.x + across * box.width, clientY: box.y + down * box.height}));
"""


def table(rows):
    cells = (f"<tr><td><a href=/{n}>Item {n}</a><td class=price>{n}.50<td>In stock" for n in range(rows))
    return f"<table width=100%><tr><th>Name<th>Price<th>State{''.join(cells)}</table>"


def main():
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)
        driver = WebDriver(stack.enter_context(local_driver()), local_capabilities())
        host = LightHost(connect(stack.enter_context(local_postgres(home))), driver)
        host.reset(home)
        studio = stack.enter_context(served_studio(host))
        browser = stack.enter_context(opened_browser(driver, studio.url))
        site = Site({"/small": table(200), "/large": table(5000)})
        stack.callback(site.close)
        pages = {"demo shop": f"{stack.enter_context(demo_shop(free_port())).url}category/lighting"}
        pages |= {"200 rows": f"{site.url}small", "5,000 rows": f"{site.url}large"}
        for name, url in pages.items():
            studio.write("page", f"steps: [goto: '{url}']")
            browser.open("/editor?model=page")
            browser.find(".actions button", "Suggest")
            rng, times = random.Random(1), []
            for _ in range(MOVES):
                times.append(browser.driver.execute_async_script(MOVE, 0.97 * rng.random(), rng.random()))
                time.sleep(rng.choice([0, 0, 0.05, 0.5]))  # in a pause, the editor takes a new picture
            slow = statistics.quantiles(times, n=20)[-1]
            print(f"{name}: median {statistics.median(times):.0f} ms, 95% {slow:.0f} ms, most {max(times):.0f} ms")


if __name__ == "__main__":
    main()
