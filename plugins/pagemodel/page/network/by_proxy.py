"""How aiohttp is told of a proxy. Its login is kept out of the proxy's URL, which aiohttp shows in its errors."""

from typing import TYPE_CHECKING, Any

from pagemodel.model.proxy import Proxy

if TYPE_CHECKING:
    from aiohttp_socks import ProxyConnector


def proxy_arguments(proxy: Proxy | None) -> dict[str, Any]:
    """A request's arguments for an HTTP proxy. One that speaks SOCKS needs `socks_connector` in their place."""
    if proxy is None or proxy.is_socks:
        return {}
    return {"proxy": str(proxy), "proxy_headers": proxy.login_headers}


def login_without_tunnel(url: str, proxy: Proxy | None) -> dict[str, str]:
    """Further headers for a plain request, which an HTTP proxy reads itself."""
    if proxy is None or proxy.is_socks or not url.startswith("http:"):
        return {}
    return proxy.login_headers


def socks_connector(proxy: Proxy, address: str) -> "ProxyConnector":
    """The proxy at that address resolves the sites' names."""
    from aiohttp_socks import ProxyConnector  # too heavy for every parse of the DAGs

    return ProxyConnector(address, proxy.port, username=proxy.user, password=proxy.password, rdns=True, limit=0)
