"""The way to a WebDriver, which its commands and its event socket share.

Only one that speaks TLS on another machine goes by the environment's proxy. A proxy passes on no plain WebSocket.
"""

from typing import TYPE_CHECKING, Any

from pagemodel.model.proxy import Proxy
from pagemodel.page.network.by_proxy import proxy_arguments
from pagemodel.page.network.certificates import authorities
from pagemodel.page.network.routes import Routes, is_loopback

if TYPE_CHECKING:
    from selenium.webdriver.remote.client_config import ClientConfig


def _is_secure(url: str) -> bool:
    return url.startswith(("https:", "wss:"))


def proxy_to_driver(url: str) -> Proxy | None:
    if not _is_secure(url) or is_loopback(url):
        return None
    proxy = Routes.of_environment().proxy_for("https:" + url.partition(":")[2])
    if proxy is None or proxy.is_socks:
        return None
    return proxy


def route_selenium(config: "ClientConfig") -> None:
    """Selenium would read the variables by rules of its own, and send even loopback to the proxy."""
    from selenium.webdriver.common.proxy import Proxy as SeleniumProxy

    url = config.remote_server_addr
    config.proxy = SeleniumProxy({"proxyType": "direct"})
    if proxy := proxy_to_driver(url):
        config.proxy = SeleniumProxy({"proxyType": "manual", "sslProxy": proxy.url})
    if _is_secure(url):  # a context of its own, since Selenium loads further authorities into it
        config.init_args_for_pool_manager = {"init_args_for_pool_manager": {"ssl_context": authorities().new_context()}}


def socket_route(url: str) -> dict[str, Any]:
    """aiohttp's arguments for the event socket."""
    if not _is_secure(url):
        return {}
    return {"ssl": authorities().context, **proxy_arguments(proxy_to_driver(url))}
