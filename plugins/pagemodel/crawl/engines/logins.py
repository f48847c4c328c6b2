"""What `setup` leaves behind, and the logins that are still good."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import NO_STATE, Branch
from pagemodel.page.errors import BadStatus, PageError
from pagemodel.page.proxies import Proxies
from pagemodel.page.state import State


class LoggedOut(PageError):
    """The site has ended the login: it answers 401, or its page shows the model's sign of that."""

    is_ours = True
    is_of_new_login = False  # whether the try that met it had just logged in itself

    @classmethod
    def by_status(cls, error: BadStatus) -> "LoggedOut":
        return cls(f"{error}; we are logged out, and `setup` did not help", error.url)


class Login(NamedTuple):
    """What `setup` left behind."""

    input: str | None  # that it was made for, where `setup` uses the input
    state: State = NO_STATE
    url: str | None = None
    made_for: str = ""  # the id of the branch that first needed it
    values: Mapping[str, Any] = MappingProxyType({})  # each `${setup.NAME}`


class Logins:
    """The logins that are still good, by input. Each is made once, however many branches wait for it."""

    def __init__(self, log_in: Callable[[Branch], Awaitable[Login]], proxies: Proxies) -> None:
        self._log_in = log_in
        self._proxies = proxies
        self._lock = asyncio.Lock()
        self._by_input: dict[str | None, Login] = {}

    async def get(self, wanted: str | None, branch: Branch) -> Login:
        async with self._lock:
            login = self._by_input.get(wanted)
            if login is None or self._proxies.is_aside(login.state):
                self._by_input[wanted] = await self._log_in(branch)
            return self._by_input[wanted]

    def expired(self, login: Login | None) -> None:
        if login and self._by_input.get(login.input) is login:
            del self._by_input[login.input]
