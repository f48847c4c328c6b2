"""What a page can do, and who does it. A page is read from a snapshot, so every engine reads it the same way."""

from pagemodel.page.browser.session import WebDriver

__all__ = ["WebDriver"]
