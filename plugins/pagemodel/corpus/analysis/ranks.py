"""PageRank and harmonic centrality, in the graph where a host or domain counts once for each that it links to."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray
from scipy import sparse

DAMPING = 0.85
MOST_STEPS = 2_000_000_000  # edges looked at by the searches for harmonic centrality, some 20 s

Nodes = NDArray[np.int32]
Scores = NDArray[np.float64]


def ranks(connection: DuckDBPyConnection, by: Literal["host", "domain"]) -> Iterator[dict[str, Any]]:
    """The highest PageRank first."""
    connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE edges AS SELECT DISTINCT {by} AS source, target_{by} AS target
        FROM links JOIN latest USING (url, captured) WHERE {by} <> target_{by};
        CREATE OR REPLACE TEMP TABLE nodes AS SELECT name, CAST(row_number() OVER (ORDER BY name) - 1 AS INT) AS id
        FROM (SELECT {by} AS name FROM pages SEMI JOIN latest USING (url) UNION SELECT target FROM edges)
    """)
    names = connection.sql("SELECT name FROM nodes ORDER BY id").to_arrow_table()["name"]
    edges = connection.execute("""
        SELECT a.id AS source, b.id AS target FROM edges JOIN nodes a ON a.name = source JOIN nodes b ON b.name = target
        ORDER BY b.id
    """).fetchnumpy()
    sources, targets = (np.asarray(edges[end], np.int32) for end in ("source", "target"))
    count = len(names)
    rank, (centrality, is_exact) = pagerank(sources, targets, count), harmonic(sources, targets, count)
    linking = np.bincount(targets, minlength=count)
    for node in np.argsort(-rank, kind="stable"):
        scores = {"pagerank": float(rank[node]), "harmonic": float(centrality[node]), "linked_from": int(linking[node])}
        yield {by: names[node].as_py(), **scores, "exact": is_exact}


def pagerank(sources: Nodes, targets: Nodes, count: int) -> Scores:
    """A node without links shares its rank among all."""
    if not count:
        return np.zeros(0)
    leaving = np.bincount(sources, minlength=count)
    matrix = sparse.csr_array((1 / leaving[sources], (targets, sources)), shape=(count, count))
    rank: np.ndarray = np.full(count, 1 / count)
    while True:
        following = DAMPING * (matrix @ rank + rank[leaving == 0].sum() / count) + (1 - DAMPING) / count
        change, rank = np.abs(following - rank).sum(), following
        if change < 1e-10:
            return rank


def harmonic(sources: Nodes, targets: Nodes, count: int) -> tuple[Scores, bool]:
    """The sum of 1/distance from every other node, and whether it is exact. The edges are sorted by target.

    It searches from 64 nodes at once, a bit for each. Past `MOST_STEPS`, those so far stand for all: they are a random
    sample, and the direct links are still counted exactly.
    """
    linked, starts = np.unique(targets, return_index=True)
    waiting = np.random.default_rng(0).permutation(np.unique(sources))
    far, searched, steps = np.zeros(count), 0, 0
    while searched < len(waiting) and steps < MOST_STEPS:
        batch = waiting[searched : searched + 64]
        frontier = np.zeros(count, np.uint64)
        frontier[batch] = np.uint64(1) << np.arange(len(batch), dtype=np.uint64)
        reached, distance = frontier.copy(), 0
        while frontier.any():
            arriving = np.bitwise_or.reduceat(frontier[sources], starts)
            frontier[:] = 0
            frontier[linked] = arriving & ~reached[linked]
            reached |= frontier
            distance, steps = distance + 1, steps + len(sources) + count
            if distance > 1:
                far += np.bitwise_count(frontier) / distance
        searched += len(batch)
    return np.bincount(targets, minlength=count) + far * len(waiting) / max(searched, 1), searched == len(waiting)
