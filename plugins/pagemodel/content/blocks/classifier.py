"""A trained SVM as plain arrays. Loading one runs no code, and using it needs only numpy."""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from pagemodel.content.blocks.features import COUNT, VERSION, Table
from pagemodel.errors import UsageError

DEFAULT = Path(__file__).with_name("default.npz")
FORMER = DEFAULT.with_name("former.npz")  # the default of formats 1 and 2, to tell an upgrade's doing from news
MOST_BYTES = 20_000_000  # unpacked
# Features are rounded to eighths of a deviation, up to four, so that each fits a byte.
_STEPS = 8
_REACH = 4
_BATCH = 256


def standardised(features: Table, mean: Table, scale: Table) -> Table:
    return np.round(np.clip((features - mean) / scale, -_REACH, _REACH) * _STEPS) / _STEPS


@dataclass(frozen=True)
class Classifier:
    """An SVM with a radial kernel, which tells content from the rest of a page."""

    mean: Table
    scale: Table
    vectors: Table
    weights: Table
    gamma: float
    bias: float  # with the threshold taken off, so that content scores above zero

    def scores(self, features: Table) -> Table:
        points = standardised(features, self.mean, self.scale)
        scores = np.zeros(len(features))
        lengths = (self.vectors**2).sum(1)
        for start in range(0, len(points), _BATCH):
            batch = points[start : start + _BATCH]
            distances = (batch**2).sum(1)[:, None] - 2 * batch @ self.vectors.T + lengths
            scores[start : start + _BATCH] = np.exp(-self.gamma * distances) @ self.weights
        return scores + self.bias

    def keeps(self, features: Table) -> NDArray[np.bool_]:
        return self.scores(features) > 0

    def write(self, file: BinaryIO, credit: str, scorecard: Sequence[int] = ()) -> None:
        np.savez_compressed(
            file,
            version=VERSION,
            credit=credit,
            scorecard=np.array(scorecard, int),
            mean=self.mean,
            scale=self.scale,
            vectors=np.round(self.vectors * _STEPS).astype(np.int8),
            weights=self.weights,
            gamma=self.gamma,
            bias=self.bias,
        )


def _checked(name: str, array: Table, shape: tuple[int, ...]) -> Table:
    if array.dtype.kind not in "if" or array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"its `{name}` has the wrong shape or values")
    return array.astype(float)


def _arrays(path: Path) -> dict[str, Table]:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise ValueError(f"it unpacks to over {MOST_BYTES // 10**6} MB")
    with np.load(path, allow_pickle=False) as stored:
        if stored["version"].tolist() != VERSION:
            raise ValueError("it was trained on the features of another release")
        count = stored["weights"].size
        shapes: dict[str, tuple[int, ...]] = {
            "mean": (COUNT,),
            "scale": (COUNT,),
            "vectors": (count, COUNT),
            "weights": (count,),
        }
        shapes |= {"gamma": (), "bias": ()}
        arrays = {name: _checked(name, stored[name], shape) for name, shape in shapes.items()}
    if not count or arrays["gamma"] <= 0 or arrays["scale"].min() <= 0:
        raise ValueError("it is empty, or a scale is not positive")
    return arrays


@lru_cache(8)
def _load(path: Path, _modified: int) -> Classifier:
    try:
        arrays = _arrays(path)
    except (
        OSError,
        ValueError,
        KeyError,
        EOFError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise UsageError(f"{path} is not a classifier ({error}); make one with `pagemodel train`") from None
    return Classifier(
        mean=arrays["mean"],
        scale=arrays["scale"],
        vectors=arrays["vectors"] / _STEPS,
        weights=arrays["weights"],
        gamma=float(arrays["gamma"]),
        bias=float(arrays["bias"]),
    )


def load_classifier(path: Path = DEFAULT) -> Classifier:
    if not path.is_file():
        raise UsageError(f"there is no classifier {path}; make it with `pagemodel train --output {path}`")
    return _load(path, path.stat().st_mtime_ns)


def named_classifier(models: Path, name: str | None) -> Classifier:
    """`classifiers/NAME.npz` in the folder of models, which it may not leave by a link; else the default."""
    if name is None:
        return load_classifier()
    path = models / "classifiers" / f"{name}.npz"
    if not path.resolve().is_relative_to(models.resolve()):
        raise UsageError(f"the classifier {name} is outside the models folder; move it to {path}")
    return load_classifier(path)
