"""What `setup` leaves behind, and the logins that are still good."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from pagemodel.crawl.branches.branch import NO_STATE, Branch
from pagemodel.page.errors import PageError
from pagemodel.page.state import State


class LoggedOut(PageError):
    """The page shows the model's sign of being logged out."""

    is_ours = True


class Login(NamedTuple):
    """What `setup` left behind."""

    input: str | None  # that it was made for, where `setup` uses the input
    state: State = NO_STATE
    url: str | None = None


class Logins:
    """The logins that are still good, by input. Each is made once, however many branches wait for it."""

    def __init__(self, log_in: Callable[[Branch], Awaitable[Login]]) -> None:
        self._log_in = log_in
        self._lock = asyncio.Lock()
        self._by_input: dict[str | None, Login] = {}

    async def get(self, wanted: str | None, branch: Branch) -> Login:
        async with self._lock:
            if wanted not in self._by_input:
                self._by_input[wanted] = await self._log_in(branch)
            return self._by_input[wanted]

    def expired(self, login: Login | None) -> None:
        if login and self._by_input.get(login.input) == login:
            del self._by_input[login.input]
