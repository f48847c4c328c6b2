"""The shape of `request`."""

from pagemodel.model.request import RequestKeys
from pagemodel.model.step import Step


class Request(RequestKeys, Step):
    """Sends a request with the branch's cookies. The answer is the page."""

    command = "request"
    acts = True
    opens_page = True
    needs_page = False
    takes_secrets = True

    only_new: bool = False

    @property
    def opened_url(self) -> str:
        return self.url

    @property
    def sent_request(self) -> RequestKeys:
        return self

    @property
    def skips_seen_on_opening(self) -> bool:
        return self.only_new
