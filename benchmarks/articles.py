"""Scores `article` on sites that its classifier never saw, or trains the classifier that ships.

    python benchmarks/articles.py score DATA OUT    writes OUT/SET.jsonl for each benchmark's own metric
    python benchmarks/articles.py train DATA

DATA holds SET/ID.html.gz and SET.truth.json.gz, which gives each ID's `url` and, where known, `text` and `kind`.
"""

import argparse
import gzip
import json
import time
import zlib
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
import trafilatura
from articles_training import as_brief, fit_network, fit_signs, labels_of, weights_of

from pagemodel.cli._article_files import read_page
from pagemodel.content.articles._body import choose, measure
from pagemodel.content.articles._classifier import SHIPPED, Classifier, typical_row
from pagemodel.content.articles._declared import Declared
from pagemodel.content.articles._features import describe
from pagemodel.content.articles._reader import read_with
from pagemodel.content.articles._segments import outline_of
from pagemodel.content.articles._signs import Signs
from pagemodel.content.articles._titles import title_of
from pagemodel.page.parser import parse_response
from pagemodel.page.urls import site_of

WEIGHTS = {"wcxb": 1, "zyte": 2, "dates": 0}  # of segments: news counts double, and the last set has no texts
LISTINGS = {"listing": 1, "collection": 1}  # the weights of pages, by kind or else by set
ARTICLES = {"article": 1, "zyte": 1, "documentation": 0.5, "dates": 0.3, "forum": 0.2, "service": 0.05, "product": 0}
BRIEFS = 0.3  # the weight of an article cut short, against that of the whole
FOLDS = 5
TIMED_EVERY = 5


class Example:
    """A page, described and labelled."""

    def __init__(self, name, truth, outline, declared):
        self.fold = fold_of(truth)
        self.kind = truth.get("kind", name)
        self.outline = outline
        self.declared = declared
        self.page = measure(outline, declared)
        self.rows = describe(self.page, declared)
        self.labels = labels_of(outline.segments, truth.get("text") or "")
        self.weights = weights_of(outline.segments, self.labels) * WEIGHTS[name] * self.labels.any()
        self.brief = None

    def note_signs(self, chances):
        body = choose(self.page, chances)
        title = title_of(self.declared, self.outline, body[0])
        self.signs = Signs(self.page, self.declared, body, title).numbers()
        self.typical_row = typical_row(self.rows, chances)


def pages_of(data, name):
    truths = json.loads(gzip.decompress((data / f"{name}.truth.json.gz").read_bytes()))
    return [(data / name / f"{key}.html.gz", truth) for key, truth in truths.items()]


def fold_of(truth):
    return zlib.crc32(site_of(truth["url"] or "http://x").encode()) % FOLDS


def examples_of(data):
    for name in WEIGHTS:
        for path, truth in pages_of(data, name):
            document = read_page(path)
            if (outline := outline_of(document)).segments:
                example = Example(name, truth, outline, Declared(document))
                if example.kind in ("article", "zyte"):
                    example.brief = brief_of(name, truth, document)
                yield example


def brief_of(name, truth, document):
    if not (markup := as_brief(document.markup, truth["text"] or "")):
        return None
    document = parse_response(document.url, "text/html; charset=utf-8", markup.encode())
    brief = Example(name, truth, outline_of(document), Declared(document))
    brief.weights *= BRIEFS
    return brief


def for_segments(examples):
    examples = [*examples, *(example.brief for example in examples if example.brief)]
    parts = ((example.rows, example.labels, example.weights) for example in examples if example.weights.any())
    return Classifier(fit_network(*map(np.concatenate, zip(*parts, strict=True))), sign_weights=None)


def for_pages_too(classifier, examples):
    sign_weights = fit_signs(
        signs=[example.signs for example in examples],
        typical_rows=[example.typical_row for example in examples],
        is_article=[example.kind in ARTICLES for example in examples],
        weights=[(ARTICLES | LISTINGS)[example.kind] for example in examples],
    )
    return classifier._replace(sign_weights=sign_weights)


def by_fold(examples):
    """A classifier for each fold that never saw it. Signs are learned from such texts as unseen pages get."""
    lessons = [[example for example in examples if example.fold != fold] for fold in range(FOLDS)]
    classifiers = list(map(for_segments, lessons))
    for example in examples:
        example.note_signs(classifiers[example.fold].chances(example.rows))
    return list(map(for_pages_too, classifiers, lessons))


def score(data, out, classifiers):
    out.mkdir(parents=True, exist_ok=True)
    for name in WEIGHTS:
        kinds, kept, ours, theirs = Counter(), Counter(), [], []
        with (out / f"{name}.jsonl").open("w") as file:
            for number, (path, truth) in enumerate(pages_of(data, name)):
                began = time.process_time()
                article = read_with(read_page(path), classifiers[fold_of(truth)])
                if number % TIMED_EVERY == 1:
                    ours.append((between := time.process_time()) - began)
                    trafilatura.extract(gzip.decompress(path.read_bytes()), with_metadata=True)
                    theirs.append(time.process_time() - between)
                kinds[truth.get("kind", "page")] += 1
                kept[truth.get("kind", "page")] += article.is_article
                print(json.dumps({"source": str(path), **asdict(article)}, default=list), file=file)
        print(f"{name}: {1 / np.mean(ours):.1f} pages a CPU second, trafilatura {1 / np.mean(theirs):.1f}")
        print("  taken for articles:", ", ".join(f"{kind} {kept[kind]}/{n}" for kind, n in kinds.items()), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=("score", "train"))
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, nargs="?", default=Path("articles-out"))
    given = parser.parse_args()
    examples = list(examples_of(given.data))
    classifiers = by_fold(examples)
    if given.job == "train":
        for_pages_too(for_segments(examples), examples).save(SHIPPED)
    else:
        score(given.data, given.out, classifiers)
