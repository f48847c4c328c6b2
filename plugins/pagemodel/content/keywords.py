"""The phrases that stand out in some texts against others."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

LONGEST_PHRASE = 3  # words
READ_OF_A_TEXT = 10_000  # characters
_SIGNIFICANT = 3.84  # G² for p < 0.05
_NEARLY = 0.8
_CLAUSE_END = re.compile(r"[.,;:!?()\[\]\"“”„«»|…—–。、，\n]+(?!\w)|[\n。、，]| - ")

Phrase = tuple[str, ...]


class Keyword(NamedTuple):
    """A phrase, and how much it stands out."""

    phrase: str
    score: float
    recent: int  # texts that hold it
    earlier: int


def words_of(text: str) -> list[str]:
    import regex  # its \w takes in the vowel signs of Indic scripts

    return list(regex.findall(r"\w+(?:['’.&-]\w+)*", text.lower()))


def _phrases(text: str) -> Iterator[Phrase]:
    for clause in _CLAUSE_END.split(text[:READ_OF_A_TEXT]):
        words = words_of(clause)
        for length in range(1, LONGEST_PHRASE + 1):
            yield from zip(*(words[start:] for start in range(length)), strict=False)


def _function_words(texts: Sequence[str], earlier: Sequence[str]) -> set[str]:
    """Those of the stop list that fits each text best. The lists hold names too, so a word must also be common."""
    from stop_words import AVAILABLE_LANGUAGES, get_stop_words

    lists = [frozenset(get_stop_words(language)) for language in AVAILABLE_LANGUAGES]
    samples = (set(words_of(text[:1000])) for text in texts[:200])
    listed = set().union(*{max(lists, key=lambda words: len(words & sample)) for sample in samples})
    uses = Counter(word for text in earlier[:200] for word in listed.intersection(words_of(text[:READ_OF_A_TEXT])))
    return {word for word in listed if uses[word] >= len(earlier[:200]) / 10}


def _log_likelihood(here: int, texts: int, there: int, others: int) -> float:
    """Dunning's G² for a phrase that `here` of the texts hold, and `there` of the others."""

    def likelihood(hits: int, total: int) -> float:
        return sum(count * math.log(count / total) for count in (hits, total - hits) if count)

    return 2 * (likelihood(here, texts) + likelihood(there, others) - likelihood(here + there, texts + others))


def _holds(phrase: Phrase, part: Phrase) -> bool:
    return any(phrase[start : start + len(part)] == part for start in range(len(phrase)))


def keywords(recent: Sequence[str], earlier: Sequence[str], top: int, stop: Collection[str] = ()) -> list[Keyword]:
    """The best first; no two share a word. With no earlier texts, they are the phrases that most texts hold."""
    idle = _function_words(recent, earlier)
    here = Counter(phrase for text in recent for phrase in set(_phrases(text)))
    candidates = _candidates(here, idle, stop)
    there = Counter(phrase for text in earlier for phrase in candidates.intersection(_phrases(text)))
    scores = {}
    for phrase in candidates:
        if score := _score(here[phrase], len(recent), there[phrase], len(earlier)):
            scores[phrase] = score
    return [
        Keyword(phrase=" ".join(phrase), score=round(scores[phrase], 1), recent=here[phrase], earlier=there[phrase])
        for phrase in _best(scores, top, idle)
    ]


def _candidates(counts: Counter[Phrase], idle: set[str], stop: Collection[str]) -> set[Phrase]:
    """The phrases of several texts that could name a topic."""
    stopped = [tuple(words) for text in stop if (words := words_of(text))]
    repeated = (phrase for phrase, count in counts.items() if count > 1)
    return {phrase for phrase in repeated if _is_meaningful(phrase, idle) and not _overlaps(phrase, stopped)}


def _is_meaningful(phrase: Phrase, idle: set[str]) -> bool:
    if phrase[0] in idle or phrase[-1] in idle:
        return False
    return len(" ".join(phrase)) > 1 and any(map(str.isalpha, phrase[0]))


def _overlaps(phrase: Phrase, others: list[Phrase]) -> bool:
    return any(_holds(phrase, other) or _holds(other, phrase) for other in others)


def _score(here: int, texts: int, there: int, others: int) -> float | None:
    """How much a phrase stands out; None unless it has grown more common than chance would explain."""
    if not others:
        return float(here)
    if here * others <= there * texts:
        return None
    score = _log_likelihood(here, texts, there, others)
    if score < _SIGNIFICANT:
        return None
    return score


def _best(scores: dict[Phrase, float], top: int, idle: set[str]) -> list[Phrase]:
    best: list[Phrase] = []
    used: set[str] = set()
    for phrase in sorted(scores, key=lambda phrase: _rank(phrase, scores)):
        if len(best) < top and used.isdisjoint(phrase):
            used.update(set(phrase) - idle)
            best.append(phrase)
    return best


def _rank(phrase: Phrase, scores: dict[Phrase, float]) -> tuple[float, int, Phrase]:
    """A name goes before its words. A new word goes before the usual words that happen to surround it."""
    score = scores[phrase]
    ends = (phrase[:1], phrase[-1:])
    is_name = len(phrase) > 1 and all(scores.get(end, 0) >= _NEARLY * score for end in ends)
    if is_name:
        return -round(score / _NEARLY, 6), -len(phrase), phrase
    return -round(score, 6), len(phrase), phrase
