"""Tells whether a secret is still the one that a recorded run had. A newer one must not be written into its pages."""

import base64
import json
import re
from collections.abc import Callable

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.secrets import Secret, Secrets, SecretSource, stand_in
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.usage import names_under
from pagemodel.store.ledger.encryption import Seal

_ONE_SPELLING = re.compile(r"[A-Za-z0-9_.~-]+")


def sealed_digests(model: Model, secrets: Secrets, seal: Seal) -> str:
    """The digests of the model's secrets, for the archive. Unencrypted, they would let a weak secret be guessed."""
    digests = {name: digest(secrets.value(name)) for name in names_under(model, "secret")}
    return base64.b64encode(seal.close(json.dumps(digests))).decode()


def secrets_of_replay(sealed: str | None, source: SecretSource, seal: Callable[[], Seal]) -> SecretSource:
    """A source of each secret that is set and is not known to have changed, and of a stand-in for every other."""

    def may_be_recorded(name: str, value: str) -> bool:
        if sealed is None:  # such an archive does not say how a page spelled the secret either
            return bool(_ONE_SPELLING.fullmatch(value))
        try:
            digests = json.loads(seal().open(base64.b64decode(sealed)))
        except UsageError:  # it was recorded under another key
            return True
        return bool(digests.get(name) == digest(value))

    def read(name: str) -> Secret:
        secret = source(name)
        if secret and may_be_recorded(name, secret.value):
            return Secret(secret.value)
        return stand_in(name)

    return read
