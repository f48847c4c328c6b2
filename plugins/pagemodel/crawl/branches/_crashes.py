"""An exception that nothing expected, which fails its branch and no other."""

import json
import logging
import traceback

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.ledger import LedgerLost
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.page.errors import Hopeless

# Every other branch would meet the same, so these end the worker.
FATAL = (LedgerLost, UsageError)

log = logging.getLogger("pagemodel")


class Crashed(Hopeless):
    """A bug in a command, or in pagemodel."""


def report_crash(error: Exception, branch: Branch, secrets: Secrets) -> Crashed:
    """Log the traceback, and give the error that the branch fails with."""
    # Not by `exc_info`, which would format the exception past the masks.
    trace = "".join(traceback.format_exception(error)).rstrip()
    log.error("%s", _masked(f"unexpected error in the branch {branch.id} ({branch.label}):\n{trace}", secrets))
    problem = _masked(f"{type(error).__name__}: {error}", secrets).partition("\n")[0]
    return Crashed(f"unexpected error ({problem[:300]}); the log has its traceback")


def _masked(text: str, secrets: Secrets) -> str:
    """An exception often quotes a value by its `repr`, which escapes some characters."""
    for secret in secrets.texts:
        escaped = {repr(secret)[1:-1], ascii(secret)[1:-1], repr(secret.encode())[2:-1], json.dumps(secret)[1:-1]}
        for spelling in escaped - {secret}:
            text = text.replace(spelling, secret)
    return secrets.redact(text)
