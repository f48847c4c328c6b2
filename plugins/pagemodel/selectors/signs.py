"""Signs: what marks one item of a list as unlike the others, such as a class, a badge or a word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.document import UNREAD, own_text
from pagemodel.page.nodes import ancestors, classes, words_in
from pagemodel.selectors.likeness import kinds
from pagemodel.selectors.marks import class_mark, tag_of
from pagemodel.selectors.names import first_folder, is_meaningful, is_stable_id, is_stable_value, is_state
from pagemodel.selectors.spelling import SCOPE, containing, is_identifier, is_quotable, with_text, with_value
from pagemodel.selectors.tree import distinct, first_parts, spread

_ADVERT_WORDS = frozenset(
    "ad ads advert advertisement advertising advertorial sponsored sponsor promoted anzeige werbung gesponsert "  # noqa: SIM905
    "reklama sponzorováno sponsorowane publicité sponsorisé annonce publicidad patrocinado anuncio sponsorizzato "
    "pubblicità gesponsord advertentie annons реклама 广告 広告 スポンサー 광고".split()
)
_OF_LOOKS = ("class", "style", "src", "srcset", "alt", "loading", "width", "height", "tabindex", "d", "viewbox")
_FILED_UNDER = ("tag-", "category-", "product_cat-", "product_tag-", "no-")
_WORD = re.compile(r"[^\W\d_]+")
_MOST_SUSPECTS = 10
_PARTS_LOOKED_AT = 120
_LONGEST_TEXT = 80
_WORDS_OF_A_BADGE = 2
_MOST_WORDS = 4
_FEW_VALUES = 2  # so many, and a text or an attribute that every item has tells kinds of items apart

# What each sign costs: the more, the likelier it is also on an item that is wanted, or missing on one that is not.
_OWN_NAME = 2.0
_OWN_ATTRIBUTE = 3.0
_BADGE_TEXT = 3.5  # before a badge's class, which the badges of discounts may have too
_INNER_SURCHARGE = 2.0
_OUTER_SURCHARGE = 1.0
_LONGER_TEXT = 5.5
_LOOK = 7.0
_INNER_TAG = 10.0
_LACK = 11.0
_OWN_LINK = 14.0
_OWN_VALUE = 15.0
_ADVERT_DISCOUNT = 20.0
_COMMON_SURCHARGE = 8.0  # if all items had it


class Ground(Enum):
    """What a sign goes by."""

    NAME = auto()  # a class or an attribute, of the item or in it
    TEXT = auto()
    PLACE = auto()  # the name of something around it
    LACK = auto()  # a part that the others have
    IDENTITY = auto()  # its own link or title, which no other item will have


class Sign(NamedTuple):
    """A condition on an item."""

    css: str  # matches the items that have the sign
    ground: Ground
    word: str  # the name or text in it, for people
    cost: float
    slot: str = ""  # of a text or an attribute's value: where in an item it stands

    @property
    def says_advert(self) -> bool:
        if self.ground in (Ground.LACK, Ground.IDENTITY) or self.word.startswith(_FILED_UNDER):
            return False
        if self.ground is Ground.TEXT:
            return re.split(r"\W+", self.word.casefold().strip("[(• "))[0] in _ADVERT_WORDS
        return bool(_ADVERT_WORDS & words_in(self.word))

    @property
    def negated(self) -> str:
        """To be put after a selector of the items, which then leaves out those with the sign."""
        if self.ground is Ground.LACK:
            return self.css.removeprefix(":not(").removesuffix(")")
        return f":not({self.css})"

    @property
    def on_current_element(self) -> str:
        """CSS that matches the current element if that has the sign."""
        if self.css.endswith(" *"):
            return f"{SCOPE}:is({self.css})"
        return SCOPE + self.css


class Signs:
    """The signs of the items of one list."""

    def __init__(self, items: Sequence[LexborNode]) -> None:
        self._of = {item.mem_id: _cheapest_of_each(_signs_on(item)) for item in items}
        self._counts = Counter(css for signs in self._of.values() for css in signs)
        self._slots: dict[str, Counter[str]] = defaultdict(Counter)
        for signs in self._of.values():
            for sign in signs.values():
                self._slots[sign.slot][sign.css] += 1

    def best(self, item: LexborNode, kept: Sequence[LexborNode]) -> Sign | None:
        """The likeliest reason to leave the item out, which holds for none of the kept."""
        own = self._of[item.mem_id]
        usual = {css: sign for other in kept for css, sign in self._of[other.mem_id].items()}
        found = [self._weighed(sign) for css, sign in own.items() if css not in usual]
        found += (_lack_of(sign) for css, sign in usual.items() if css not in own and self._is_usual_part(sign))
        return min(found, key=lambda sign: (sign.cost, len(sign.css), sign.css), default=None)

    def of_advert(self, item: LexborNode) -> Sign | None:
        """What says that the item is an advert, unless most items say so."""
        signs = map(self._weighed, self._of[item.mem_id].values())
        found = [sign for sign in signs if sign.says_advert and self._counts[sign.css] <= len(self._of) / 2]
        return min(found, key=lambda sign: sign.cost, default=None)

    def _is_usual_part(self, sign: Sign) -> bool:
        is_a_part = sign.css.startswith(":has(") and not sign.slot
        is_usual = self._counts[sign.css] > len(self._of) / 2
        return is_a_part and is_usual

    def _weighed(self, sign: Sign) -> Sign:
        if sign.slot and self._is_a_value(sign):
            return sign._replace(ground=Ground.IDENTITY, cost=_OWN_VALUE + _COMMON_SURCHARGE * self._counts[sign.css])
        share = self._counts[sign.css] / len(self._of)
        return sign._replace(cost=sign.cost + _COMMON_SURCHARGE * share - _ADVERT_DISCOUNT * sign.says_advert)

    def _is_a_value(self, sign: Sign) -> bool:
        """Whether it stands where most items have something of their own, as a title or a town does."""
        values = self._slots[sign.slot]
        is_a_bare_advert = sign.says_advert and " " not in sign.word
        if is_a_bare_advert or values.total() <= len(self._of) / 2:
            return False
        return len(values) > _FEW_VALUES or len(values) == values.total()


def advert_among(items: Sequence[LexborNode]) -> Sign | None:
    """What says that one of the items is an advert. Signs are slow to gather, so only likely items are asked."""
    likely = [item for item in items if not _ADVERT_WORDS.isdisjoint(_WORD.findall((item.html or "").casefold()))]
    if not likely:
        return None
    suspects = likely[:_MOST_SUSPECTS]
    signs = Signs(distinct([*suspects, *spread(items, 3 * _MOST_SUSPECTS)]))
    return next(filter(None, map(signs.of_advert, suspects)), None)


def _cheapest_of_each(signs: Iterator[Sign]) -> dict[str, Sign]:
    return {sign.css: sign for sign in sorted(signs, key=lambda sign: -sign.cost)}


def _lack_of(part: Sign) -> Sign:
    return Sign(f":not({part.css})", Ground.LACK, part.word, _LACK + part.cost / 10)


def _signs_on(item: LexborNode) -> Iterator[Sign]:
    yield from _names(item)
    yield from _texts(item)
    for part in first_parts(item, _PARTS_LOOKED_AT):
        if part.tag not in UNREAD:
            yield from map(_inside, _names(part))
            yield from (sign._replace(css=f":has({sign.css})") for sign in _texts(part))
            yield Sign(f":has({tag_of(part)})", Ground.NAME, tag_of(part), _INNER_TAG)
    for above in ancestors(item):
        yield from map(_around, _names(above))


def _inside(sign: Sign) -> Sign:
    return sign._replace(css=f":has({sign.css})", cost=sign.cost + _INNER_SURCHARGE)


def _around(sign: Sign) -> Sign:
    ground = sign.ground if sign.ground is Ground.IDENTITY else Ground.PLACE
    return sign._replace(css=f"{sign.css} *", ground=ground, cost=sign.cost + _OUTER_SURCHARGE)


def _names(node: LexborNode) -> Iterator[Sign]:
    for name in filter(is_identifier, classes(node)):
        yield from _class_signs(name)
    for name, value in node.attributes.items():
        if is_identifier(name) and name.lower() not in _OF_LOOKS:
            yield from _attribute_signs(name, value or "")


def _class_signs(name: str) -> Iterator[Sign]:
    mark = class_mark(name)
    sign = Sign(mark.css, Ground.NAME, name, _LOOK)
    is_passing = is_state(name) and not name.startswith(("is-", "has-"))
    if is_passing or name[-1].isdigit():  # stripes and row numbers are positions by another name
        return
    if name.startswith(_FILED_UNDER) or not (is_meaningful(name) or is_state(name) or mark.css[0] == "["):
        yield sign
    else:
        yield sign._replace(cost=_OWN_NAME)


def _attribute_signs(name: str, value: str) -> Iterator[Sign]:
    if name == "href":
        yield from _link_signs(value)
    elif name == "id":
        if is_identifier(value) and is_stable_id(value):
            yield Sign(f"#{value}", Ground.NAME, value, _OWN_ATTRIBUTE, slot=name)
    else:
        yield Sign(f"[{name}]", Ground.NAME, name, _OWN_ATTRIBUTE if name.startswith("data-") else _LOOK)
        is_a_count = value.isdigit() and not _ADVERT_WORDS & words_in(name)
        if is_stable_value(value) and not is_a_count:
            yield Sign(with_value(name, value), Ground.NAME, f"{name}={value}", _OWN_ATTRIBUTE + 0.1, slot=name)


def _link_signs(href: str) -> Iterator[Sign]:
    if folder := first_folder(href):
        yield Sign(containing("href", folder), Ground.NAME, folder, _LOOK, slot="folder")
    if is_quotable(href) and len(href) > 1:
        yield Sign(with_value("href", href), Ground.IDENTITY, href, _OWN_LINK - _INNER_SURCHARGE)


def _texts(node: LexborNode) -> Iterator[Sign]:
    text = own_text(node)
    if not any(map(str.isalpha, text)) or len(text) > _LONGEST_TEXT or not is_quotable(text):
        return
    sign = Sign(with_text(text), Ground.TEXT, text, _BADGE_TEXT, slot=f"{node.tag}{sorted(kinds(node))}")
    word_count = len(text.split())
    if word_count > _MOST_WORDS or any(map(str.isdigit, text)):
        yield sign._replace(ground=Ground.IDENTITY, cost=_OWN_VALUE)
    elif word_count > _WORDS_OF_A_BADGE:
        yield sign._replace(cost=_LONGER_TEXT)
    else:
        yield sign
