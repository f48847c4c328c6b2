"""What a click on the page means: a list, its items, its links, or one control."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from pagemodel.errors import UsageError
from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Document, Element
from pagemodel.selectors import costs
from pagemodel.selectors.descriptions import Description, describe
from pagemodel.selectors.frames import behind, entrance, is_frame, root_of
from pagemodel.selectors.matches import elements
from pagemodel.selectors.peers import peers
from pagemodel.selectors.signs import Sign
from pagemodel.selectors.spelling import css_selector, leaves_out_a_position, through
from pagemodel.selectors.tree import distinct, element_ids, ids, lies_under, lineage, upwards
from pagemodel.suggest._controls import control_selector
from pagemodel.suggest._exclusions import are_marked, exclusions, narrowed
from pagemodel.suggest._items import containers
from pagemodel.suggest._links import main_links

_MOST_GROUPS = 4


@dataclass(frozen=True)
class Selection:
    """A selector, with the elements that it matches."""

    selector: Selector
    elements: list[Element]
    left_out: "LeftOut | None" = None


@dataclass(frozen=True)
class LeftOut:
    """How a selection was made of a larger one. Its items and its links leave out the same."""

    whole: Selection
    kept: Sequence[Element]
    excluded: Sequence[Element]
    signs: list[Sign]
    is_by_position: bool  # whether one of the excluded has no sign


def alike(scope: Document | Element, examples: list[Element], excluded: Sequence[Element] = ()) -> Selection:
    """The examples and their like in the other items of their lists, without the excluded and theirs."""
    if not examples:
        raise UsageError("Point at one element at least.")
    root = root_of(scope)
    if excluded and not _deeper(root, [*examples, *excluded]):
        found = without(root, _selection(root, _css_of_like(root, examples, ())), examples, excluded)
    else:
        found = _selection(root, _css_of_like(root, examples, excluded))
    matched = element_ids(found.elements)
    if element_ids(examples) - matched or element_ids(excluded) & matched:
        raise UsageError("No selector holds these examples and leaves out the excluded ones. Take one of them back.")
    return found


def without(root: Element, whole: Selection, kept: Sequence[Element], excluded: Sequence[Element]) -> Selection:
    """The selection without what is, holds or lies in one of the excluded, and without all that is marked alike."""
    nodes = [element.node for element in whole.elements]
    shunned = _nested_with(nodes, excluded)
    if not shunned:
        return whole
    css, signs = _css_without(root, whole.selector.text, nodes, _nested_with(nodes, kept), shunned)
    is_by_position = leaves_out_a_position(css_selector(css)) or not signs
    return replace(_selection(root, css), left_out=LeftOut(whole, kept, excluded, signs, is_by_position))


def _nested_with(nodes: list[LexborNode], others: Sequence[Element]) -> list[LexborNode]:
    own = element_ids(others)
    if own <= ids(nodes):
        return [node for node in nodes if node.mem_id in own]
    around = ids(above for other in others for above in upwards(other.node))
    return [node for node in nodes if node.mem_id in around or lies_under(node, own)]


def items_of(scope: Document | Element, selection: Selection) -> Selection:
    """The cards or rows that hold the selected elements."""
    root = root_of(scope)
    if not selection.elements or selection.selector == ITSELF:
        return selection
    if left_out := selection.left_out:
        return without(root, items_of(root, left_out.whole), left_out.kept, left_out.excluded)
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
    if left_out := selection.left_out:
        whole = links_of(root, left_out.whole)
        return whole and without(root, whole, left_out.kept, left_out.excluded)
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
        css = _css_of(root, nodes)
        if shunned:
            css, _ = _css_without(root, css, distinct([*nodes, *shunned]), here, shunned)
        parts.append(css)
    return ", ".join(parts)


def _css_without(
    root: Element, css: str, nodes: list[LexborNode], kept: list[LexborNode], shunned: list[LexborNode]
) -> tuple[str, list[Sign]]:
    """The CSS of the nodes, with the signs by which it leaves out the shunned. One that has none goes by position."""
    found = exclusions(root, nodes, kept, shunned)
    if unmarked := [node for node in shunned if node.mem_id not in found]:
        gone = ids(unmarked) - ids(kept)
        css = _described(root, [node for node in nodes if node.mem_id not in gone], unmarked)
    signs = list(dict.fromkeys(one.sign for one in found.values()))
    return narrowed(css, *(one.suffix for one in found.values())), signs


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


def _css_of(root: Element, nodes: list[LexborNode]) -> str:
    if not nodes or root.node.mem_id in ids(nodes):
        return ITSELF.text
    cache = root.document.cache
    key = ("css", root.node.mem_id, frozenset(ids(nodes)))
    if key not in cache:
        css = _described(root, nodes)
        if len(nodes) > 1 and leaves_out_a_position(css_selector(css)):
            css = _by_signs_of_strays(root, nodes, css) or css
        cache[key] = css
    return str(cache[key])


def _described(root: Element, nodes: list[LexborNode], shunned: Sequence[LexborNode] = ()) -> str:
    parts = (part.css + _rest_of(root, part, shunned) for part in _descriptions(root, nodes, shunned))
    return ", ".join(dict.fromkeys(parts))


def _by_signs_of_strays(root: Element, nodes: list[LexborNode], css: str) -> str | None:
    """The CSS with signs in place of the positions that it leaves out, if the strays in those have any."""
    wider = re.sub(r":not\(:nth-of-type\(\d+\)\)", "", css)
    matched = [element.node for element in elements(root, css_selector(wider))]
    wanted = ids(nodes)
    strays = [node for node in matched if node.mem_id not in wanted]
    if not wanted <= ids(matched):
        return None
    found = exclusions(root, matched, nodes, strays)
    if not are_marked(found, strays):
        return None
    return narrowed(wider, *(one.suffix for one in found.values()))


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
