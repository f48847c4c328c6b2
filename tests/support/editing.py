"""A person at the editor, who has only a mouse and a keyboard."""

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin


class Person:
    """They know where things are on the remote page from `twin`, a browser of the same size that shows it too."""

    def __init__(self, browser, twin):
        self.browser, self.twin, self.clicks = browser, twin, 0

    def click(self, text, css="button, a, summary"):
        self.clicks += 1
        self.browser.click(text, css)

    def type(self, *keys):
        ActionChains(self.browser.driver).send_keys(*keys).perform()

    def retype(self, text):
        ActionChains(self.browser.driver).key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL).perform()
        self.type(text)

    def sees_page(self, path=""):
        self.browser.find(".address code", path)
        self.browser.until(lambda: self.browser.all(".curtain[hidden]"))

    def point_at(self, css, number=0):
        """Scrolls with the wheel as far as needed."""
        self.sees_page()
        picture, url = self.browser.find(".screen img"), self.browser.find(".address code").text
        width, height = (picture.get_property(side) for side in ("naturalWidth", "naturalHeight"))
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.twin.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        if self.twin.current_url != url:
            self.twin.get(url)
        x, y, scrolled = self.browser.until(lambda: self.twin.execute_script(_FIND, css, number))
        if scrolled:
            before = picture.get_attribute("src")
            ActionChains(self.browser.driver).scroll_from_origin(
                ScrollOrigin.from_element(picture), 0, round(scrolled)
            ).perform()
            self.browser.until(lambda: picture.get_attribute("src") != before)
        scale = picture.rect["width"] / width
        offset = (x - width / 2) * scale, (y - height / 2) * scale
        ActionChains(self.browser.driver, duration=0).move_to_element_with_offset(picture, *offset).perform()

    def pick(self, css, number=0):
        self.point_at(css, number)
        self.clicks += 1
        ActionChains(self.browser.driver, duration=0).click().perform()

    def pick_row(self, row):
        """On one of `row_pages`, which needs no twin."""
        self.sees_page()
        picture = self.browser.find(".screen img")
        width, height = picture.rect["width"], picture.rect["height"]
        scale = width / picture.get_property("naturalWidth")
        offset = 20 * scale - width / 2, (40 * row + 10) * scale - height / 2
        ActionChains(self.browser.driver, duration=0).move_to_element_with_offset(picture, *offset).click().perform()

    def sees_column(self, name, values):
        """Among the records so far."""
        self.browser.until(lambda: self.browser.driver.execute_script(_COLUMN, name) == values, 20)

    def takes(self, offer):
        """The likeliest offer, by its key."""
        steps = self.browser.find(".steps").text
        self.browser.find(".actions .primary", offer)
        self.type(Keys.ENTER)
        self.browser.until(lambda: self.browser.find(".steps").text != steps)
        self.sees_page()


_FIND = """
const element = document.querySelectorAll(arguments[0])[arguments[1]], before = scrollY;
if (!element) return null;
element.scrollIntoView({block: "nearest"});
const box = element.getClientRects()[0];
return [box.x + Math.min(box.width / 2, 20), box.y + box.height / 2, scrollY - before];
"""
_COLUMN = """
const place = [...document.querySelectorAll(".results th")].findIndex((cell) => cell.textContent === arguments[0]);
return [...document.querySelectorAll(".results tbody tr")].map((row) => row.cells[place]?.textContent);
"""
