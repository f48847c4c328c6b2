"""Fits the SVM, and measures it on sites that neither the fit, the grid search nor the threshold has seen."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import fbeta_score, precision_recall_curve
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC

from pagemodel.content.blocks.classifier import Classifier, standardised
from pagemodel.content.blocks.examples import Examples
from pagemodel.content.blocks.features import Table
from pagemodel.errors import UsageError

FOLDS, BETA = 5, 0.5
WANTED_RECALL, WANTED_PRECISION = 0.85, 0.9
GRID = tuple(product((0.7, 2.0, 6.0), (0.002, 0.007)))  # C and gamma
# An SVM's time grows with the square of its examples, so each fit takes a sample of at most this many.
MOST_IN_FIT = 14_000
_CURVE = (0.1, 0.25, 0.5)

Pages = Sequence[Examples]


class Figures(NamedTuple):
    accuracy: float
    precision: float
    recall: float


@dataclass
class Training:
    classifier: Classifier  # fitted again on all sites
    c: float
    gamma: float
    searched: float  # the mean F0.5 of the folds
    test: Pages
    test_scores: Table
    strict: float  # the score above which cross-validation was 90% precise
    curve: list[tuple[int, int, Figures]]  # sites, blocks, and the figures on the test sites


def labels_of(pages: Pages) -> NDArray[np.bool_]:
    return np.concatenate([page.labels for page in pages])


def _features(pages: Pages) -> Table:
    return np.vstack([page.features for page in pages])


def _figures(kept: NDArray[np.bool_], right: NDArray[np.int_], size: NDArray[np.int_]) -> Figures:
    found, rightly_dropped = right[kept].sum(), (size - right)[~kept].sum()
    shares = (found + rightly_dropped, size.sum()), (found, size[kept].sum()), (found, right.sum())
    return Figures(*(float(part / max(1, whole)) for part, whole in shares))


def by_blocks(pages: Pages, kept: NDArray[np.bool_]) -> Figures:
    return _figures(kept, labels_of(pages).astype(int), np.ones(len(kept), int))


def by_words(pages: Pages, kept: NDArray[np.bool_]) -> Figures:
    """Each word counts by its own label, so a mixed block is always partly wrong."""
    return _figures(kept, np.concatenate([p.content_words for p in pages]), np.concatenate([p.words for p in pages]))


def _fit(pages: Pages, c: float, gamma: float) -> Classifier:
    features, labels = _features(pages), labels_of(pages)
    # A page of a thousand blocks must not outvote twenty sites.
    say = np.concatenate([np.full(len(page.words), min(1, 50 / len(page.words))) for page in pages])
    chosen = np.random.default_rng(0).choice(len(say), min(MOST_IN_FIT, len(say)), replace=False, p=say / say.sum())
    if len(set(labels[chosen])) < 2:
        raise UsageError("too few sites have both content and other blocks; label both kinds on more sites")
    mean, scale = features.mean(0), np.maximum(features.std(0), 0.05)
    svm = SVC(C=c, gamma=gamma, cache_size=500).fit(standardised(features[chosen], mean, scale), labels[chosen])
    return Classifier(mean, scale, svm.support_vectors_, svm.dual_coef_[0], gamma, float(svm.intercept_[0]))


def _cross_validated(pages: Pages, c: float, gamma: float) -> tuple[float, NDArray[np.bool_], Table]:
    """The mean F0.5, and every block's label and its score from the fit that did not see its site."""
    results = []
    for fitted, held in GroupKFold(FOLDS).split(pages, groups=[page.site for page in pages]):
        classifier, fold = _fit([pages[n] for n in fitted], c, gamma), [pages[n] for n in held]
        results.append((labels_of(fold), classifier.scores(_features(fold))))
    mean = np.mean([fbeta_score(labels, scores > 0, beta=BETA, zero_division=0) for labels, scores in results])
    return float(mean), np.concatenate([r[0] for r in results]), np.concatenate([r[1] for r in results])


def _thresholds(labels: NDArray[np.bool_], scores: Table) -> tuple[float, float]:
    """That with the best F0.5 at the wanted recall, and the lowest with the wanted precision."""
    precision, recall, cuts = precision_recall_curve(labels, scores)
    precision, recall = precision[:-1], recall[:-1]
    cuts = (cuts + np.concatenate([[cuts[0] - 1], cuts[:-1]])) / 2  # halfway down to the next score
    merit = precision * recall / np.maximum(BETA**2 * precision + recall, 1e-9)
    strict = np.argmax(np.minimum(precision, WANTED_PRECISION))
    return float(cuts[np.argmax(merit * (recall >= WANTED_RECALL))]), float(cuts[strict])


def _parted(pages: Pages) -> tuple[list[str], set[str]]:
    """About a quarter of the sites are for the test. A site's name decides, so it stays on its side as labels grow."""
    digests = {page.site: hashlib.sha256(page.site.encode()).digest() for page in pages}
    if len(digests) <= FOLDS:
        raise UsageError(
            f"training needs labelled pages of at least {FOLDS + 1} sites, one for each fold and one for the test; "
            f"there are {len(digests)}. Label more on the studio's Labelling screen"
        )
    sites = sorted(digests, key=lambda site: (digests[site][0] % 4 > 0, digests[site]))
    count = min(max(1, sum(digest[0] % 4 == 0 for digest in digests.values())), len(sites) - FOLDS)
    return sites[count:], set(sites[:count])


def train(pages: Pages, tell: Callable[[str], None]) -> Training:
    pages = [page for page in pages if len(page.words)]
    sites, test_sites = _parted(pages)
    if len(kinds := set(labels_of(pages))) < 2:
        raise UsageError(f"{'every' if True in kinds else 'no'} block is labelled as content; label both kinds")
    known, test = [p for p in pages if p.site not in test_sites], [p for p in pages if p.site in test_sites]
    searched = {}
    for c, gamma in GRID:
        searched[c, gamma] = _cross_validated(known, c, gamma)
        tell(f"C {c:g}, gamma {gamma:g}: F0.5 {searched[c, gamma][0]:.3f}")
    c, gamma = max(GRID, key=lambda point: searched[point][0])
    threshold, strict = _thresholds(*searched[c, gamma][1:])

    def fitted(on: Pages) -> Classifier:
        classifier = _fit(on, c, gamma)
        return replace(classifier, bias=classifier.bias - threshold)

    curve = []
    for count in sorted({max(1, round(share * len(sites))) for share in (*_CURVE, 1)}):
        taken = set(sites[:count])
        some = [page for page in known if page.site in taken]
        if len(set(labels_of(some))) == 2:
            scores = fitted(some).scores(_features(test))
            curve.append((count, len(labels_of(some)), by_blocks(test, scores > 0)))
    return Training(fitted(pages), c, gamma, searched[c, gamma][0], test, scores, strict - threshold, curve)
