"""Takes secrets out of what an archive is given, and puts them back into what a replay reads."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from pagemodel.page.spellings import rarer_spellings

_MASK = re.compile(rb"(?P<start>\$\{(?:secret|setup)\.[^\s{}:]+)(?::\d+)?\}")


class Masks:
    """The masks of a run's secrets.

    A secret's mask is `${secret.NAME}`. Where a URL, HTML or JSON spell it otherwise, each spelling has a number.
    """

    def __init__(self, redact: Callable[[str], str] = str, texts: Sequence[str] = ()) -> None:
        spellings: defaultdict[str, set[str]] = defaultdict(set)
        for text in texts:
            spellings[redact(text)] |= {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}
        self._texts: dict[bytes, bytes] = {}
        for plain_mask, group in spellings.items():
            if plain_mask in group:
                continue  # a stand-in, which hides nothing
            for number, text in enumerate(sorted(group) + sorted(rarer_spellings(group))):
                mask = plain_mask
                if len(group) > 1 or number > 0:
                    mask = f"{plain_mask[:-1]}:{number}}}"
                self._texts[mask.encode()] = text.encode()
        self._masks = {text: mask for mask, text in self._texts.items()}
        longest_first = sorted(self._masks, key=len, reverse=True)
        self._secret = re.compile(b"|".join(map(re.escape, longest_first)))

    def put_on(self, content: bytes) -> bytes:
        if not self._masks:
            return content
        return self._secret.sub(lambda match: self._masks[match[0]], content)

    def take_off(self, content: bytes) -> bytes:
        """A secret that is not known stays `${secret.NAME}`, in every spelling."""
        return _MASK.sub(lambda match: self._texts.get(match[0], match["start"] + b"}"), content)
