"""Fits the trees that tell an article's segments from the rest of its page. `articles.py` is the command."""

import numpy as np

from pagemodel.content.articles._segments import shares_found_in, words_of
from pagemodel.content.articles._trees import Trees

DRAWN_ROWS = 80_000


def labels_of(segments, text):
    """A segment is content if the benchmark's text has most of it, or has it as a line and has a neighbour too."""
    found = np.array(shares_found_in(text, segments)) > 0.6
    lines = {tuple(words_of(line.lower())) for line in text.splitlines()}
    is_line = np.array([tuple(segment.words) in lines for segment in segments])
    return found | (is_line & (np.convolve(found, np.ones(5))[2:-2] > 0))


def weights_of(segments, labels):
    """About what a mistake on each segment costs its page's F1."""
    sizes = np.array([len(segment.words) + 2.0 for segment in segments])
    weights = np.minimum(sizes / max(sizes[labels].sum(), 150), 0.15)
    return weights / max(1, weights[~labels].sum() / 3)


def fit(rows, labels, weights):
    from sklearn.ensemble import HistGradientBoostingClassifier

    # Most segments are menu items that weigh next to nothing. Drawing rows by weight teaches the same, and sooner.
    draws = weights / weights.sum() * DRAWN_ROWS + np.random.default_rng(0).random(len(rows))
    drawn = np.repeat(np.arange(len(rows)), draws.astype(int))
    fitted = HistGradientBoostingClassifier(
        max_iter=250,
        learning_rate=0.06,
        max_leaf_nodes=31,
        min_samples_leaf=150,
        max_features=0.15,
        max_bins=63,
        l2_regularization=10,
        early_stopping=False,
        random_state=0,
    ).fit(rows[drawn], labels[drawn])
    trees = as_arrays(fitted)
    np.testing.assert_allclose(trees.chances(rows[:500]), fitted.predict_proba(rows[:500])[:, 1], atol=1e-4)
    return trees


def as_arrays(fitted):
    """scikit-learn has no public view of these trees, so `fit` checks that the copy predicts the same."""
    trees = [predictor.nodes for [predictor] in fitted._predictors]
    sizes = [len(tree) for tree in trees]
    roots, nodes = np.cumsum([0, *sizes[:-1]]), np.concatenate(trees)
    leaf, own, root = nodes["is_leaf"] == 1, np.arange(len(nodes)), np.repeat(roots, sizes)
    left, right = (np.where(leaf, own, nodes[side] + root).astype(np.int32) for side in ("left", "right"))
    value = np.where(leaf, nodes["value"] + fitted._baseline_prediction.item() / len(trees), 0).astype(np.float32)
    return Trees(roots, nodes["feature_idx"].astype(np.int16), nodes["num_threshold"], left, right, value)
