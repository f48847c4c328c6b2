"""One-time codes (TOTP, RFC 6238) from a secret, as an authenticator app works them out."""

import asyncio
import re
import time
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pagemodel.crawl.manners.budget import Budget, Pace
from pagemodel.errors import UsageError

if TYPE_CHECKING:
    from pyotp import TOTP

_LAST_SHARE = 1 / 6  # of a period, in which a code might expire on its way
_CLOCK_SLACK = 1.02  # so that timers which run early or late cannot put two turns in one period


def generator_of(name: str, seed: str) -> "TOTP":
    """The generator of the secret `name`: base32 as sites show it, or the otpauth:// address in their QR code."""
    import pyotp

    generator = None
    # Neither pyotp's errors nor its warnings are passed on: they are about the site's choices, and may quote the seed.
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):
        if seed.strip().startswith("otpauth://"):
            address = urlsplit(seed.strip())._replace(path="/account")  # the label plays no part in a code
            generator = pyotp.parse_uri(address.geturl())
        else:
            generator = pyotp.TOTP(re.sub(r"[\s=-]", "", seed))
    if not isinstance(generator, pyotp.TOTP) or generator.interval < 1:
        raise UsageError(
            f"the secret {name} gives no one-time codes. Set it to the key that the site shows beside its QR code "
            "(16 or more letters and digits 2 to 7), or to the otpauth://totp/ address in that code."
        )
    return generator


async def unused_code(name: str, seed: str, budget: Budget) -> str:
    """A code with time left that no other login has had, since servers take each only once. That may mean a wait."""
    generator = generator_of(name, seed)
    period = generator.interval
    # Turns are shared by all workers and models, as those at a site are.
    async with budget.turn(f"one-time codes of {name.lower()}", Pace(1, period * _CLOCK_SLACK), spaced=True):
        left = period - time.time() % period
        if left < period * _LAST_SHARE:
            await asyncio.sleep(left + period * (_CLOCK_SLACK - 1))
        return generator.now()
