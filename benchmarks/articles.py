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
from articles_training import fit, labels_of, weights_of

from pagemodel.cli._article_files import read_page
from pagemodel.content.articles._declared import Declared
from pagemodel.content.articles._features import describe
from pagemodel.content.articles._reader import read_with
from pagemodel.content.articles._second_opinion import second_opinion
from pagemodel.content.articles._segments import outline_of
from pagemodel.content.articles._trees import SHIPPED
from pagemodel.page.urls import site_of

WEIGHTS = {"wcxb": 1, "zyte": 2, "dates": 0}  # news counts double, and the last set has no texts
FOLDS = 5
TIMED_EVERY = 5


def pages_of(data, name):
    truths = json.loads(gzip.decompress((data / f"{name}.truth.json.gz").read_bytes()))
    return [(data / name / f"{key}.html.gz", truth) for key, truth in truths.items()]


def fold_of(truth):
    return zlib.crc32(site_of(truth["url"] or "http://x").encode()) % FOLDS


def examples_of(data):
    for name in filter(WEIGHTS.get, WEIGHTS):
        for path, truth in pages_of(data, name):
            document = read_page(path)
            outline = outline_of(document)
            if outline.segments and (labels := labels_of(outline.segments, truth["text"] or "")).any():
                rows = describe(outline, Declared(document), second_opinion(document))
                yield fold_of(truth), rows, labels, weights_of(outline.segments, labels) * WEIGHTS[name]


def trained(examples, without=None):
    kept = [example for fold, *example in examples if fold != without]
    return fit(*map(np.concatenate, zip(*kept, strict=True)))


def score(data, out, trees):
    out.mkdir(parents=True, exist_ok=True)
    for name in WEIGHTS:
        kinds, kept, ours, theirs = Counter(), Counter(), [], []
        with (out / f"{name}.jsonl").open("w") as file:
            for number, (path, truth) in enumerate(pages_of(data, name)):
                began = time.process_time()
                article = read_with(read_page(path), trees[fold_of(truth)])
                if number % TIMED_EVERY == 1:
                    ours.append((between := time.process_time()) - began)
                    trafilatura.extract(gzip.decompress(path.read_bytes()), with_metadata=True)
                    theirs.append(time.process_time() - between)
                kinds[truth.get("kind", "page")] += 1
                kept[truth.get("kind", "page")] += article.is_article
                print(json.dumps({"source": str(path), **asdict(article)}), file=file)
        print(f"{name}: {1 / np.mean(ours):.1f} pages a CPU second, trafilatura {1 / np.mean(theirs):.1f}")
        print("  taken for articles:", ", ".join(f"{kind} {kept[kind]}/{n}" for kind, n in kinds.items()), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=("score", "train"))
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, nargs="?", default=Path("articles-out"))
    given = parser.parse_args()
    examples = list(examples_of(given.data))
    if given.job == "train":
        trained(examples).save(SHIPPED)
    else:
        score(given.data, given.out, [trained(examples, without=fold) for fold in range(FOLDS)])
