"""Fits what tells an article's segments from the rest of its page, and its page from a listing.

`articles.py` is the command.
"""

import html
from collections import defaultdict

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from pagemodel.content.articles._classifier import Network, squashed
from pagemodel.content.articles._segments import shares_found_in, words_of
from pagemodel.page.document import text_of

TEXT_BLOCKS = "p, li, h2, h3, h4, h5, h6, td, th, pre, blockquote, figcaption"
NETWORKS = 4
HIDDEN = 96
STEPS = 1200
BATCH = 256
DROPOUT = 0.45
BLENDING = 0.3
RATE = 0.003
DECAY = 0.3
SIGN_PENALTY = 2


def labels_of(segments, text):
    """A segment is content if the benchmark's text has most of it, or has it as a line and has a neighbour too."""
    found = np.array(shares_found_in(text, segments)) > 0.6
    lines = {tuple(words_of(line.lower())) for line in text.splitlines()}
    is_line = np.array([tuple(segment.words) in lines for segment in segments])
    labels = found | (is_line & (np.convolve(found, np.ones(5))[2:-2] > 0))
    labels[list(spare_copies(segments, labels, text))] = False
    return labels


def spare_copies(segments, labels, text):
    """A page may show a passage more often than the text has it. The copies amid other content are the text's."""
    copies = defaultdict(list)
    for number in np.flatnonzero(labels):
        copies[" ".join(segments[number].words)].append(number)
    single = np.zeros(len(segments))
    single[[numbers[0] for numbers in copies.values() if len(numbers) == 1]] = 1
    company = np.convolve(single, np.ones(11))[5:-5]
    spelled = f" {'  '.join(words_of(text.lower()))} "
    for passage, numbers in copies.items():
        if passage and len(numbers) > 1:
            wanted = spelled.count(f" {passage.replace(' ', '  ')} ") or 1
            yield from sorted(numbers, key=lambda number: -company[number])[wanted:]


def weights_of(segments, labels):
    """About what a mistake on each segment costs its page's F1."""
    sizes = np.array([len(segment.words) + 2.0 for segment in segments])
    weights = np.minimum(sizes / max(sizes[labels].sum(), 150), 0.15)
    return weights / max(1, weights[~labels].sum() / 3)


def as_brief(markup, text):
    """The page with its text cut to a paragraph or two, or to a few words. None if it has few paragraphs anyway.

    The benchmarks have next to no short news, beside which a comment or an author's note looks like the story.
    """
    tree = LexborHTMLParser(markup)
    spelled = " ".join(words_of(text.lower()))
    blocks = [(node, " ".join(words_of(text_of(node).lower()))) for node in tree.css(TEXT_BLOCKS)]
    of_text = [(node, words) for node, words in blocks if words and words in spelled]
    paragraphs = [number for number, (node, words) in enumerate(of_text) if node.tag == "p" and len(words) > 60]
    if len(paragraphs) < 4:
        return None
    chance = np.random.default_rng(len(text))
    last = chance.choice(paragraphs[:2], p=(0.7, 0.3))
    for node, _ in reversed(of_text[last + 1 :]):
        node.decompose()
    if chance.random() < 0.5:
        paragraph, _ = of_text[last]
        words = text_of(paragraph).split()[: chance.integers(5, 15)]
        paragraph.inner_html = html.escape(" ".join(words).rstrip(".,") + ".")
    return tree.html


def fit_network(rows, labels, weights):
    """Several small networks side by side are one wide one, whose score is the mean of theirs."""
    magnitudes = squashed(rows)
    mean = np.float32(np.average(magnitudes, axis=0, weights=weights))
    spread = np.float32(np.average((magnitudes - mean) ** 2, axis=0, weights=weights) ** 0.5).clip(min=0.2)
    standard = (magnitudes - mean) / spread
    networks = [fit_layers(standard, labels, weights, np.random.default_rng(seed)) for seed in range(NETWORKS)]
    hidden, hidden_bias, output, output_bias = map(np.hstack, zip(*networks, strict=True))
    return Network(mean, spread, hidden.astype(np.float16), hidden_bias, output / NETWORKS, output_bias.mean())


def fit_layers(rows, labels, weights, chance):
    """AdamW on the log loss. Inputs are dropped at random, since all segments of a page share many of theirs."""
    width = rows.shape[1]
    starts = (chance.normal(0, 0.5 / width**0.5, (width, HIDDEN)), [0] * HIDDEN, chance.normal(0, 0.1, HIDDEN), [0])
    layers = hidden, hidden_bias, output, output_bias = [np.array(start, np.float32) for start in starts]
    momenta = [np.zeros_like(layer) for layer in layers]
    squares = [np.zeros_like(layer) for layer in layers]
    masks = np.float32((chance.random((10 * BATCH, width)) > DROPOUT) / (1 - DROPOUT))
    for step, batch in enumerate(chance.choice(len(rows), (STEPS, BATCH), p=weights / weights.sum()), 1):
        inputs, targets = blended(rows[batch], labels[batch], chance)
        inputs *= masks[chance.integers(len(masks), size=BATCH)]
        active = np.maximum(inputs @ hidden + hidden_bias, 0)
        errors = (1 / (1 + np.exp(-(active @ output + output_bias))) - targets) / BATCH
        blame = np.outer(errors, output) * (active > 0)
        slopes = (inputs.T @ blame, blame.sum(axis=0), active.T @ errors, errors.sum())
        rate = RATE * (1 - step / STEPS) * min(1, step / 30)
        for layer, momentum, square, slope in zip(layers, momenta, squares, slopes, strict=True):
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope * slope - square)
            layer -= rate * (momentum / (np.sqrt(square) + 1e-7) + DECAY * layer)
    return layers


def blended(rows, labels, chance):
    """Mixup: each example is blended with another, so the network is less sure between the pages that it knows."""
    own = np.float32(chance.beta(BLENDING, BLENDING, len(rows)))
    return own[:, None] * rows + (1 - own[:, None]) * rows[::-1], own * labels + (1 - own) * labels[::-1]


def fit_signs(signs, typical_rows, is_article, weights):
    """The many columns of the typical rows are scaled down, so that the penalty holds them back more than the signs."""
    from sklearn.linear_model import LogisticRegression

    columns = np.hstack((signs, typical_rows))
    mean = columns.mean(axis=0)
    scale = np.append(np.ones(len(signs[0])), 0.2 / np.maximum(np.std(typical_rows, axis=0), 0.1))
    fitted = LogisticRegression(C=1 / SIGN_PENALTY, max_iter=1000)
    fitted.fit((columns - mean) * scale, is_article, sample_weight=weights)
    slopes = fitted.coef_[0] * scale
    return np.append(slopes, fitted.intercept_ - slopes @ mean)
