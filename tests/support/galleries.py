"""Pictures a screen of the studio in each size and theme, and notes what is wrong with it."""

import base64
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from selenium.common.exceptions import TimeoutException
from selenium.webdriver import ActionChains, Keys

from repository import REPOSITORY

FOLDER = REPOSITORY / ".cache/screens"
PARTS = FOLDER / "parts"
WIDE = 1280
NARROW = 400
HEIGHT = 800
MOST_HEIGHT = 2000  # of a picture
SPARE_TABS = 3  # for the browser's own stops

SHEET = """<!doctype html><meta charset="utf-8"><title>{name}</title><style>
body {{ display: flex; gap: 12px; align-items: start; width: max-content; margin: 0; padding: 12px; background: #888 }}
div {{ display: grid; gap: 12px }}
div img {{ width: 1280px; max-height: 982px; object-fit: cover; object-position: top }}
</style><div><img src="1280-light.png"><img src="1280-dark.png"></div><img src="400-light.png"><img src="400-dark.png">
"""


class Variant(NamedTuple):
    width: int
    theme: str

    def __str__(self):
        return f"{self.width}-{self.theme}"


VARIANTS = [Variant(WIDE, "light"), Variant(WIDE, "dark"), Variant(NARROW, "light"), Variant(NARROW, "dark")]
TABBED = [VARIANTS[-1], VARIANTS[0]]  # a width decides which controls there are, and a theme does not


class Gallery:
    """`open` a screen, bring it into a state with `browser`, and `look` at it. `faults` has what was found."""

    def __init__(self, browser, dialogs_seen):
        """To the set `dialogs_seen` go the lines of script, as `file:line`, that opened a dialog that was looked at."""
        self._dialogs_seen = dialogs_seen
        self.browser = browser
        self._driver = browser.driver
        self._faults = defaultdict(list)  # where each was found
        self._looked_at = []
        self._show(VARIANTS[0])

    @property
    def faults(self):
        return [f"{fault} [{', '.join(places)}]" for fault, places in self._faults.items()]

    def open(self, route, user="admin", **values):
        """`route` is spelled as the studio declares it, and `values` fill it."""
        self.browser.open(route.format(**values), user)

    def look(self, name, showing):
        """Pictures and checks what is on the screen, once it shows this text."""
        self.browser.sees(showing)
        if not self._run("return Boolean(window.axe)"):
            self._run((REPOSITORY / "node_modules/axe-core/axe.min.js").read_text())
        (PARTS / name).mkdir(parents=True, exist_ok=True)
        self._looked_at.append(name)
        self._dialogs_seen.update(self._run("return gallery.openedBy()"))
        for variant in VARIANTS:
            height = self._show(variant)
            # First, since a tall picture takes the scrollbars away.
            self._note(name, variant, self._run("return gallery.faults()"))
            self._picture(PARTS / name / f"{variant}.png", variant.width, height)
        for variant in TABBED:
            self._show(variant)
            self._note(name, variant, self._tab_through())
        self._run("scrollTo(0, 0)")

    def dialog(self, name, label, css="button", showing=""):
        """Opens a dialog by the keyboard, looks at it, and closes it."""
        with self.opened(name, label, css):
            self.look(name, showing)

    @contextmanager
    def opened(self, name, label, css="button"):
        """For a dialog that has states of its own. Esc must close it, and give the focus back."""
        self.browser.until(lambda: self._press(label, css))
        self.browser.find("dialog")
        yield
        self._run("gallery.focusDialog()")  # Tab may have gone on to the browser's own controls
        ActionChains(self._driver).send_keys(Keys.ESCAPE).perform()
        try:
            self.browser.until(lambda: not self.browser.all("dialog"), 5)
            if not self._run("return gallery.hasFocusBack()"):
                self._note(name, "Esc", ["the focus is not given back"])
        except TimeoutException:
            self._note(name, "Esc", ["the dialog stays open"])

    def look_unanswered(self, name, showing="Airflow does not answer"):
        """The screen that is open, loaded again while its API gives no answer."""
        self._command("Network.enable")
        self._command("Network.setBlockedURLs", urls=[f"{self.browser.url}/api/*"])
        try:
            self._driver.refresh()
            self.look(name, showing)
        finally:
            self._command("Network.setBlockedURLs", urls=[])

    def save_contact_sheets(self):
        """One picture for each look, with its four variants. It leaves the screen."""
        for name in self._looked_at:
            page = PARTS / name / "sheet.html"
            page.write_text(SHEET.format(name=name))
            self._driver.get(page.resolve().as_uri())
            size = self._run("return [document.body.offsetWidth, document.body.offsetHeight]")
            self._picture(FOLDER / f"{name}.png", *size)

    def _press(self, label, css):
        """Not by what is displayed: a control may show itself only once it has the focus."""
        for control in self.browser.all(css):
            if label in f"{control.get_property('textContent')} {control.get_attribute('aria-label')}":
                self._run("gallery.focusOpener(arguments[0])", control)
                ActionChains(self._driver).send_keys(Keys.ENTER).perform()
                return True
        return False

    def _show(self, variant):
        """Gives the height of the page."""
        size = {"width": variant.width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self._command("Emulation.setDeviceMetricsOverride", **size)
        self._command("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": variant.theme}])
        return self._run("return window.gallery?.settle()")

    def _picture(self, file, width, height):
        self._run("scrollTo(0, 0)")  # the clip is of the page, and a dialog stands in the window
        clip = {"x": 0, "y": 0, "width": width, "height": min(height, MOST_HEIGHT), "scale": 1}
        options = {"captureBeyondViewport": height > HEIGHT or width > WIDE, "optimizeForSpeed": True}
        file.write_bytes(base64.b64decode(self._command("Page.captureScreenshot", clip=clip, **options)["data"]))

    def _tab_through(self):
        """A second round is for controls that take several presses, such as a date's."""
        presses = self._run("return gallery.beginTabbing()") + SPARE_TABS
        for _ in range(2):
            ActionChains(self._driver).send_keys(Keys.TAB * presses).perform()
            if not (faults := self._run("return gallery.keyboardFaults()")):
                break
        return faults

    def _note(self, name, where, faults):
        for fault in faults:
            self._faults[f"{name}: {fault}"].append(str(where))

    def _run(self, script, *arguments):
        return self._driver.execute_script(script, *arguments)

    def _command(self, method, **parameters):
        return self._driver.execute_cdp_cmd(method, parameters)


def watch_every_page(browser):
    source = Path(__file__).with_name("gallery.js").read_text()
    browser.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})
