"""All that was learned about articles, as plain arrays: loading them runs no code, and using them needs only numpy."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pagemodel.content.articles._measures import Column

SHIPPED = Path(__file__).with_name("segments.npz")


def squashed(rows: Column) -> Column:
    """Counts and sizes by their order of magnitude."""
    magnitudes: Column = np.sign(rows) * np.log1p(np.abs(rows))
    return magnitudes


def typical_row(rows: Column, chances: Column) -> Column:
    """What the segments of a page's likely text are like on average."""
    typical: Column = np.average(squashed(rows), axis=0, weights=np.sqrt(chances))
    return typical


class Network(NamedTuple):
    """A neural network with one hidden layer."""

    mean: Column
    spread: Column
    hidden: Column
    hidden_bias: Column
    output: Column
    output_bias: Column

    def chances(self, rows: Column) -> Column:
        standard = (squashed(rows) - self.mean) / self.spread
        scores = np.maximum(standard @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        chances: Column = (1 + np.tanh(scores / 2)) / 2
        return chances


class Classifier(NamedTuple):
    """Judges segments, and whole pages."""

    network: Network
    sign_weights: Column  # of a logistic regression on a page's signs and its typical row; the last is its intercept

    def chances(self, rows: Column) -> Column:
        """That each segment is text."""
        return self.network.chances(rows)

    def log_odds_of_article(self, signs: list[float], typical: Column) -> float:
        return float(self.sign_weights @ [*signs, *typical, 1])

    def save(self, path: Path) -> None:
        np.savez_compressed(path, sign_weights=self.sign_weights, **self.network._asdict())


@cache
def shipped_classifier() -> Classifier:
    with np.load(SHIPPED, allow_pickle=False) as arrays:
        return Classifier(
            network=Network(*(arrays[name].astype(np.float32) for name in Network._fields)),
            sign_weights=arrays["sign_weights"],
        )
