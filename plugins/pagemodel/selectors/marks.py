"""An element's marks: the simple selectors that it matches by its own tag, classes and attributes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.selectors import costs, names
from pagemodel.selectors.spelling import ANY_TAG, containing, is_identifier, with_classes, with_value

Marks = dict[str, float]  # CSS, with its cost

_LAYOUT_GROUP_DISCOUNT = 0.3
_GROUP_SURCHARGE = 1
_WHOLE_ATTRIBUTE_SURCHARGE = 2


class Mark(NamedTuple):
    """A piece of CSS, with its cost."""

    css: str
    cost: float


def tag_of(node: LexborNode) -> str:
    """Its tag, or `*` where CSS cannot spell that."""
    if node.tag and is_identifier(node.tag):
        return node.tag
    return ANY_TAG


def marks(node: LexborNode) -> Marks:
    """Those that its classes and attributes give."""
    given = node.attributes
    found = dict(_class_marks(given.get("class") or ""))
    for name, value in given.items():
        if mark := _attribute_mark(name, value or ""):
            found[mark.css] = mark.cost
    return found


def tag_and_marks(node: LexborNode) -> Marks:
    tag = tag_of(node)
    return {tag: costs.of_tag(tag)} | marks(node)


def class_mark(name: str) -> Mark:
    """The most lasting way to ask for one class."""
    if stem := names.module_stem(name):
        return Mark(containing("class", stem), costs.MODULE_STEM)
    return Mark(with_classes(name), costs.of_class(name))


def shared(each: Iterable[Marks]) -> Marks:
    """Those that all of several elements have."""
    first, *others = each
    return {css: cost for css, cost in first.items() if all(css in other for other in others)}


def cheapest(found: Mapping[str, float], count: int | None = None) -> Marks:
    """So many of them, the cheapest first."""
    return {css: found[css] for css in sorted(found, key=found.__getitem__)[:count]}


def _attribute_mark(name: str, value: str) -> Mark | None:
    if names.names_a_column(name) and is_identifier(value):
        return Mark(with_value(name, value), costs.MEANINGFUL_ATTRIBUTE)
    if (names.names_a_column(name) or name == "aria-colindex") and value.isdecimal():
        return Mark(with_value(name, value), costs.COLUMN_NUMBER)
    if name in names.MEANINGFUL_ATTRIBUTES and names.is_stable_value(value):
        return Mark(with_value(name, value), costs.MEANINGFUL_ATTRIBUTE)
    if name in names.DESCRIPTIVE_ATTRIBUTES and names.is_stable_value(value):
        return Mark(with_value(name, value), costs.DESCRIPTIVE_ATTRIBUTE)
    if name == "id":
        return _id_mark(value)
    if names.is_flag(name):
        return Mark(f"[{name}]", costs.FLAG)
    if name == "href" and (folder := names.first_folder(value)):
        return Mark(containing("href", folder), costs.LINK_FOLDER)
    return None


def _id_mark(name: str) -> Mark | None:
    if not is_identifier(name):
        return None
    return Mark(f"#{name}", costs.STABLE_ID if names.is_stable_id(name) else costs.GENERATED_ID)


@lru_cache(maxsize=8192)
def _class_marks(attribute: str) -> tuple[Mark, ...]:
    usable = list(dict.fromkeys(filter(is_identifier, attribute.split())))
    found = []
    for name in usable:
        if names.module_stem(name):
            found.append(class_mark(name))
        found.append(Mark(with_classes(name), costs.of_class(name)))
    if len(usable) > 1:
        found += _combinations(usable, attribute)
    return tuple(found)


def _combinations(usable: list[str], attribute: str) -> Iterator[Mark]:
    """Its first classes together, and the whole attribute where no class has a meaning."""
    for group in (usable[:2], usable[:4]):
        worst = max(map(costs.of_class, group))
        if worst == costs.LAYOUT_CLASS:  # one of these says nothing; together they at least tell elements apart
            yield Mark(with_classes(*group), worst - _LAYOUT_GROUP_DISCOUNT)
        else:
            yield Mark(with_classes(*group), worst + _GROUP_SURCHARGE)
    if " ".join(usable) == attribute and not any(map(names.is_meaningful, usable)):
        yield Mark(with_value("class", attribute), max(map(costs.of_class, usable)) + _WHOLE_ATTRIBUTE_SURCHARGE)
