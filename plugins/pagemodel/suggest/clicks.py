"""What a click on the page means: a list, its items, its links, or one control."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagemodel.errors import UsageError
from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Document, Element
from pagemodel.selectors import costs
from pagemodel.selectors.descriptions import Description, describe
from pagemodel.selectors.frames import behind, entrance, is_frame, root_of
from pagemodel.selectors.matches import elements
from pagemodel.selectors.peers import peers
from pagemodel.selectors.spelling import css_selector, through
from pagemodel.selectors.tree import distinct, element_ids, ids, lineage
from pagemodel.suggest._controls import control_selector
from pagemodel.suggest._items import containers, without_like
from pagemodel.suggest._links import main_links

_MOST_GROUPS = 4


@dataclass(frozen=True)
class Selection:
    """A selector, with the elements that it matches."""

    selector: Selector
    elements: list[Element]


def alike(scope: Document | Element, examples: list[Element], excluded: Sequence[Element] = ()) -> Selection:
    """The examples and their like in the other items of their lists, without the excluded and theirs."""
    if not examples:
        raise UsageError("Point at one element at least.")
    root = root_of(scope)
    found = _selection(root, _css_of_like(root, examples, excluded))
    matched = element_ids(found.elements)
    if element_ids(examples) - matched or element_ids(excluded) & matched:
        raise UsageError("No selector holds these examples and leaves out the excluded ones. Take one of them back.")
    return found


def items_of(scope: Document | Element, selection: Selection) -> Selection:
    """The cards or rows that hold the selected elements."""
    root = root_of(scope)
    if not selection.elements or selection.selector == ITSELF:
        return selection
    first = selection.elements[0]
    host = entrance(root, first)
    if host is not first and all(element.document is first.document for element in selection.elements):
        return _items_behind(root, host, selection)
    nodes = distinct(entrance(root, element).node for element in selection.elements)
    items = containers(root, nodes)
    if host is first and ids(items) == ids(nodes):
        return selection
    return _selection(root, _css_of(root, items))


def links_of(scope: Document | Element, selection: Selection) -> Selection | None:
    """The links that the selected elements are, lie in, or mainly lead to."""
    root = root_of(scope)
    links = main_links(selection.elements)
    if not links:
        return None
    if [link.node.mem_id for link in links] == [element.node.mem_id for element in selection.elements]:
        return selection
    try:
        return exactly(root, links)
    except UsageError:  # the link lies around the scope
        return None


def exactly(scope: Document | Element, found: list[Element]) -> Selection:
    """These elements, and others only where no selector tells them apart."""
    root = root_of(scope)
    return _selection(root, _css_of_exactly(root, found))


def alone(scope: Document | Element, element: Element) -> Selector:
    """A stable selector whose first visible match is this control, or the one that it is a part of."""
    return control_selector(root_of(scope), element)


def written(selector: Selector) -> str | dict[str, str]:
    """The selector as it stands in YAML."""
    if selector.kind == "css":
        return selector.text
    return {selector.kind: selector.text}


def _selection(root: Element, css: str) -> Selection:
    selector = css_selector(css)
    return Selection(selector, elements(root, selector))


def _items_behind(root: Element, host: Element, selection: Selection) -> Selection:
    """The items, where the whole list lies in one frame or shadow root."""
    inner = items_of(behind(host), selection)
    if inner.selector == selection.selector:
        return selection
    return _selection(root, through(_css_of(root, [host.node]), inner.selector.text))


def _css_of_like(root: Element, examples: list[Element], excluded: Sequence[Element]) -> str:
    here = [example.node for example in examples if entrance(root, example) is example]
    parts = []
    if deeper := _deeper(root, examples):
        parts.append(_css_behind(root, deeper, _deeper(root, excluded)))
    if here:
        shunned = [element.node for element in excluded if element.document is root.document]
        nodes = distinct(peer for node in here for peer in peers(root, node))
        parts.append(_css_of(root, without_like(root, nodes, here, shunned), shunned))
    return ", ".join(parts)


def _css_behind(root: Element, examples: list[Element], excluded: list[Element]) -> str:
    """Each component of a list has a shadow root of its own, so the hosts repeat, or what is in one does."""
    hosts = [entrance(root, example) for example in examples]
    first = hosts[0]
    inner = _css_of_like(behind(first), _shown_by(root, first, examples), _shown_by(root, first, excluded))
    if is_frame(first):
        return through(_css_of(root, [host.node for host in hosts]), inner)
    excluded_hosts = (entrance(root, element) for element in excluded)
    others = [host for host in excluded_hosts if host.node.mem_id != first.node.mem_id]
    return through(_css_of_like(root, hosts, others), inner)


def _css_of_exactly(root: Element, found: list[Element]) -> str:
    hosts = [entrance(root, element) for element in found]
    outer = _css_of(root, distinct(host.node for host in hosts))
    if hosts[0] is found[0]:
        return outer
    return through(outer, _css_of_exactly(behind(hosts[0]), _shown_by(root, hosts[0], found)))


def _deeper(root: Element, found: Sequence[Element]) -> list[Element]:
    """Those that lie in a frame or a shadow root."""
    return [element for element in found if element.document is not root.document]


def _shown_by(root: Element, host: Element, found: list[Element]) -> list[Element]:
    return [element for element in found if entrance(root, element).node.mem_id == host.node.mem_id]


def _css_of(root: Element, nodes: list[LexborNode], shunned: Sequence[LexborNode] = ()) -> str:
    if not nodes or root.node.mem_id in ids(nodes):
        return ITSELF.text
    cache = root.document.cache
    key = ("css", root.node.mem_id, frozenset(ids(nodes)), frozenset(ids(shunned)))
    if key not in cache:
        parts = (part.css + _rest_of(root, part, shunned) for part in _descriptions(root, nodes, shunned))
        cache[key] = ", ".join(dict.fromkeys(parts))
    return str(cache[key])


def _descriptions(root: Element, nodes: list[LexborNode], shunned: Sequence[LexborNode]) -> list[Description]:
    """One for all the nodes, or one for each group: examples from unrelated lists have nothing in common."""
    whole = describe(root, nodes, shunned)
    is_forced = len({node.tag for node in nodes}) > 1 and whole.cost > costs.LAYOUT_CLASS
    if len(whole.matched) <= len(nodes) and not is_forced:
        return [whole]
    groups = _by_path(root, nodes)
    if not 1 < len(groups) <= _MOST_GROUPS:
        return [whole]
    return [describe(root, group, shunned) for group in groups]


def _by_path(root: Element, nodes: list[LexborNode]) -> list[list[LexborNode]]:
    groups: dict[tuple[str | None, ...], list[LexborNode]] = defaultdict(list)
    for node in nodes:
        groups[tuple(above.tag for above in lineage(node, root.node))].append(node)
    return list(groups.values())


def _rest_of(root: Element, found: Description, shunned: Sequence[LexborNode]) -> str:
    """Names one by one the shunned elements that no rule leaves out."""
    return "".join(f":not({describe(root, [node]).css})" for node in shunned if node.mem_id in found.matched)
