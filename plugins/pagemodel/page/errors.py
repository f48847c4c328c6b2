"""What can go wrong on a page. The type decides what the crawl does about it."""


class PageError(Exception):
    """Something went wrong on a page. It fails the branch, after its retries."""

    is_ours = False  # whether it comes of how we crawl, and so says nothing of the page

    def __init__(self, message: str, url: str | None = None) -> None:
        super().__init__(message)
        self.url = url


class Hopeless(PageError):
    """An error that another try would repeat, so it fails the branch at once."""


class Unavailable(PageError):
    """The site is down or busy, so the next try waits first."""


class SecondLook(Unavailable):
    """An answer may have been a mishap, so the branch is run once more, at no cost in `retries`."""

    is_ours = True


class ProxyDown(Unavailable):
    """A proxy is set aside, so the branch is run again through another, at no cost in `retries`."""

    is_ours = True

    def __init__(self, message: str, url: str | None = None, *, may_have_posted: bool = False) -> None:
        super().__init__(message, url)
        self.may_have_posted = may_have_posted


class PostedThroughDeadProxy(Hopeless):
    """A proxy went down after a POST that may have reached the site, which another try would repeat."""

    is_ours = True

    def __init__(self, error: ProxyDown) -> None:
        super().__init__(f"{error}; a POST may have reached the site, and is not sent through another", error.url)


class NoProxy(Unavailable):
    """Every proxy is down."""

    is_ours = True


class BadStatus(PageError):
    """The site answered with an error status."""

    def __init__(self, status: int, url: str, hint: str = "") -> None:
        message = f"HTTP {status}"
        if status in (401, 403):
            message += ", so the site blocks this crawl or wants a login"
        super().__init__(message + hint, url)
        self.status = status

    @property
    def dead(self) -> bool:
        return self.status in (404, 410)


class NotFound(BadStatus):
    """A page with a good status that stands in for one that does not exist."""

    def __init__(self, heading: str, url: str) -> None:
        super().__init__(404, url)
        self.args = (f"the site answers with its page for “not found” (“{heading}”); `dead: skip` passes over it",)


class Refused(Hopeless):
    """A URL that we won't open. A link to it is skipped and counted under `reason`."""

    def __init__(self, reason: str, message: str, url: str) -> None:
        super().__init__(message, url)
        self.reason = reason


class NotAPage(Hopeless):
    """The response is a file that holds no HTML, XML, JSON or text."""


class NotArchived(Hopeless):
    """The archive cannot answer a step."""


class NotReady(PageError):
    """The element cannot take the action yet: it is covered, disabled, moving or replaced."""


class Covered(NotReady):
    """Something lies over the element, or it cannot be scrolled to."""


class BrowserLost(PageError):
    """The browser hangs or is gone, and has to be replaced."""

    is_ours = True


class NeedsBrowser(Hopeless):
    """The HTTP engine was asked for something that takes a browser."""

    is_ours = True
