"""Finds the paragraphs that a site repeats under different stories, such as a plea to subscribe."""

from collections import Counter, defaultdict

_FEWEST_STORIES = 3


class Repeats:
    """The paragraphs of each site's stories. Note every page first. The result then doesn't depend on their order."""

    def __init__(self) -> None:
        self._stories: dict[str, dict[int, set[int]]] = defaultdict(dict)  # paragraphs, by site and title
        self._counts: dict[str, Counter[int]] = defaultdict(Counter)

    def note(self, site: str, title: str | None, text: str) -> None:
        """Pages with one title are one story, however often it was saved or revised."""
        known = self._stories[site].setdefault(hash(title or text), set())
        new = set(map(hash, text.split("\n\n"))) - known
        known |= new
        self._counts[site].update(new)

    def without_repeats(self, site: str, text: str) -> str:
        """Only at the text's two ends: in between, a repeat is a subheading or background that belongs there."""
        paragraphs = text.split("\n\n")
        counts = self._counts[site]
        often = max(_FEWEST_STORIES, len(self._stories[site]) / 3)
        own = [number for number, paragraph in enumerate(paragraphs) if counts[hash(paragraph)] < often]
        if not own:
            return text
        kept = "\n\n".join(paragraphs[own[0] : own[-1] + 1])
        if 2 * len(kept) <= len(text):
            return text  # one story under several headlines
        return kept
