"""Looks up many domains or hosts in one pass over a published file of ranks."""

import gzip
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

from pagemodel.corpus.analysis.targets import typed_url
from pagemodel.corpus.commoncrawl._service import opened, patiently
from pagemodel.corpus.commoncrawl.cdx import listing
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


Scores = dict[str, Any]


def look_up(names: Sequence[str], by: Literal["domain", "host"], release: str | None) -> list[dict[str, Any]]:
    """A row for each name, in order. One that is not ranked has nulls."""
    release = release or str(listing("graphinfo.json")[0]["id"])
    if not re.fullmatch(r"[\w-]+", release):
        raise UsageError(f"`{release}` is no release; write it like cc-main-2025-jun-jul-aug")
    url = f"{settings.commoncrawl_data_url}/projects/hyperlinkgraph/{release}/{by}/{release}-{by}-ranks.txt.gz"
    spellings = {name: _spellings(name, by) for name in names}
    wanted = {spelling for of_name in spellings.values() for spelling in of_name}
    found = patiently(url, partial(_scan, url, release, wanted))
    return [{by: name, **_scores_of(of_name, found, by)} for name, of_name in spellings.items()]


def _spellings(given: str, by: str) -> list[bytes]:
    """The name reversed, as in the files, the likeliest spelling first. Most releases drop `www.`."""
    name = address_of(typed_url(given)).host
    if by == "domain":
        name = registrable_domain(name)
    labels = name.split(".")[::-1]
    spellings = [".".join(labels)]
    if labels[-1] == "www":
        spellings.append(".".join(labels[:-1]))
    return [spelling.encode() for spelling in spellings]


def _scan(url: str, release: str, wanted: set[bytes]) -> dict[bytes, Scores]:
    """The scores of the wanted names, from a file that is read only until all are found."""
    found: dict[bytes, Scores] = {}
    with opened(url) as answer, gzip.GzipFile(fileobj=answer) as lines:
        if answer.status != 200:
            raise Hopeless(f"there are no ranks of {release} (HTTP {answer.status}); check --release", url)
        header = lines.readline().decode().split()
        name_column = header.index("#host_rev")
        for line in lines:
            name = line.split(b"\t", name_column + 1)[name_column].rstrip()
            if name not in wanted:
                continue
            cells = dict(zip(header, line.split(), strict=False))
            found[name] = {field: kind(cells[column]) for column, (field, kind) in _FIELDS.items() if column in cells}
            if len(found) == len(wanted):
                break
    return found


def _scores_of(spellings: list[bytes], found: dict[bytes, Scores], by: str) -> Scores:
    blank: Scores = {field: None for field, _ in _FIELDS.values()}
    if by != "domain":
        del blank["hosts"]
    for spelling in spellings:
        if spelling in found:
            return blank | found[spelling]
    return blank
