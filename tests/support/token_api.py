"""An API whose tokens expire, with links that repeat the token."""

import threading
from urllib.parse import quote

from sites import as_json

SETUP = """
setup:
  - request: {url: URL/token, form: {secret: "${secret.KEY}"}}
  - extract: {token: {json: $.access_token}, user: {json: $.user}, org_id: {json: $.org}}
"""
KEY = "k-7Hq2"
ORG = "3fa85f64-5717-4562-b3fc-2c963f66afa6"


class TokenApi:
    """Each token is good for `uses` requests. Every other one has signs that a URL must escape."""

    def __init__(self, serve, uses=1000, items=6):
        self.uses, self.items, self.left, self.forbidden, self._lock = uses, items, {}, set(), threading.Lock()
        self.site = serve({"/token": self._token, "/items": self._list, "/item/*": self._item})
        self.url = self.site.url

    def model(self, steps, top=""):
        return f"{top}{SETUP}steps:{steps}".replace("URL/", self.url)

    def _token(self, visit):
        if visit.body != f"secret={KEY}":
            return as_json({"error": "invalid_client"}, status=401)
        number = len(self.left)
        token = f"t-9Zx{number}" + "+/=" * (number % 2)
        self.left[token] = self.uses
        return as_json({"access_token": token, "refresh_token": f"r-5Yw{number}", "user": 1, "org": ORG})

    def _spend(self, visit):
        token = visit.query.get("t") or visit.headers.get("Authorization", "").removeprefix("Bearer ")
        with self._lock:
            if not self.left.get(token) or visit.path in self.forbidden:
                return None
            self.left[token] -= 1
            return token

    def _list(self, visit):
        if not (token := self._spend(visit)):
            return as_json({"error": "expired"}, status=401)
        paths = [f"/item/{n}" for n in range(self.items)]
        return as_json({"plain": paths, "signed": [f"{path}?t={quote(token, safe='')}" for path in paths]})

    def _item(self, visit):
        if not (token := self._spend(visit)):
            return as_json({"error": "expired"}, status=401)
        return as_json({"n": visit.number, "org": ORG, "echo": f"for {token}"})
