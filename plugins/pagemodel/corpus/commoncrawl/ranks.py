"""Looks up many domains or hosts in one pass over a published file of ranks."""

import gzip
import re
from collections.abc import Sequence
from typing import Any, Literal

from pagemodel.corpus.analysis.targets import typed_url
from pagemodel.corpus.commoncrawl.cdx import listing
from pagemodel.corpus.commoncrawl.service import opened, patiently
from pagemodel.errors import UsageError
from pagemodel.page.errors import Hopeless
from pagemodel.page.urls import address_of, registrable_domain
from pagemodel.settings import settings

_FIELDS = {
    "#harmonicc_pos": ("harmonic_position", int),
    "#harmonicc_val": ("harmonic", float),
    "#pr_pos": ("pagerank_position", int),
    "#pr_val": ("pagerank", float),
    "#n_hosts": ("hosts", int),
}


def _spellings(given: str, by: str) -> list[bytes]:
    """Reversed, as in the files, the likeliest first. Most releases drop `www.`, and know no private suffixes."""
    host = address_of(typed_url(given)).host
    labels = (registrable_domain(host) if by == "domain" else host).split(".")[::-1]
    return [".".join(labels).encode(), *([".".join(labels[:-1]).encode()] if labels[-1] == "www" else [])]


def look_up(names: Sequence[str], by: Literal["domain", "host"], release: str | None) -> list[dict[str, Any]]:
    """A row for each name, in order. One that is not ranked has nulls."""
    release = release or str(listing("graphinfo.json")[0]["id"])
    if not re.fullmatch(r"[\w-]+", release):
        raise UsageError(f"`{release}` is no release; write it like cc-main-2025-jun-jul-aug")
    url = f"{settings.commoncrawl_data_url}/projects/hyperlinkgraph/{release}/{by}/{release}-{by}-ranks.txt.gz"
    spellings = {name: _spellings(name, by) for name in names}
    wanted = {spelling for spelled in spellings.values() for spelling in spelled}

    def attempt() -> dict[bytes, dict[str, Any]]:
        found: dict[bytes, dict[str, Any]] = {}
        with opened(url) as answer, gzip.GzipFile(fileobj=answer) as lines:
            if answer.status != 200:
                raise Hopeless(f"there are no ranks of {release} (HTTP {answer.status}); check --release", url)
            header = lines.readline().decode().split()
            at = header.index("#host_rev")
            for line in lines:
                if (name := line.split(b"\t", at + 1)[at].rstrip()) in wanted:
                    given = dict(zip(header, line.split(), strict=False))
                    found[name] = {field: kind(given[key]) for key, (field, kind) in _FIELDS.items() if key in given}
                    if len(found) == len(wanted):
                        break
        return found

    found = patiently(url, attempt)
    blank = dict.fromkeys(field for field, _ in _FIELDS.values() if by == "domain" or field != "hosts")
    return [
        {by: name, **blank, **next((found[one] for one in spellings[name] if one in found), {})} for name in spellings
    ]
