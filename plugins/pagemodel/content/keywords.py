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
    idle, stopped = _function_words(recent, earlier), [tuple(words) for text in stop if (words := words_of(text))]
    here = Counter(phrase for text in recent for phrase in set(_phrases(text)))
    candidates = {
        phrase
        for phrase, count in here.items()
        if count > 1
        and not idle & {phrase[0], phrase[-1]}
        and len(" ".join(phrase)) > 1
        and any(character.isalpha() for character in phrase[0])
        and not any(_holds(phrase, part) or _holds(part, phrase) for part in stopped)
    }
    there = Counter(phrase for text in earlier for phrase in candidates.intersection(_phrases(text)))
    scores = {phrase: float(here[phrase]) for phrase in candidates}
    if earlier:
        rising = (phrase for phrase in candidates if here[phrase] * len(earlier) > there[phrase] * len(recent))
        scores = {phrase: _log_likelihood(here[phrase], len(recent), there[phrase], len(earlier)) for phrase in rising}
        scores = {phrase: score for phrase, score in scores.items() if score >= _SIGNIFICANT}

    def rank(phrase: Phrase) -> tuple[float, int, Phrase]:
        """A name goes before its words. A new word goes before the usual words that happen to surround it."""
        is_name = phrase[1:] and all(
            scores.get((word,), 0) >= _NEARLY * scores[phrase] for word in (phrase[0], phrase[-1])
        )
        return -round(scores[phrase] / (_NEARLY if is_name else 1), 6), -len(phrase) if is_name else len(phrase), phrase

    found: list[Keyword] = []
    used: set[str] = set()
    for phrase in sorted(scores, key=rank):
        if len(found) < top and used.isdisjoint(phrase):
            used.update(set(phrase) - idle)
            found.append(Keyword(" ".join(phrase), round(scores[phrase], 1), here[phrase], there[phrase]))
    return found
