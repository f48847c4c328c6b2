"""What a click on the page means: a list, its items, its links, or one control."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagemodel.errors import UsageError
from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Document, Element
from pagemodel.selectors.candidates import UTILITY, elements
from pagemodel.selectors.descriptions import Description, describe
from pagemodel.selectors.frames import behind, entrance, is_frame, root_of
from pagemodel.selectors.peers import lineage, peers
from pagemodel.suggest.controls import control_selector
from pagemodel.suggest.items import containers, main_links, without_like

_MOST_GROUPS = 4


@dataclass(frozen=True)
class Selection:
    selector: Selector
    elements: list[Element]


def alike(scope: Document | Element, examples: list[Element], excluded: Sequence[Element] = ()) -> Selection:
    """The examples and their like in the other items of their lists, without the excluded and theirs."""
    if not examples:
        raise UsageError("Point at one element at least.")
    root = root_of(scope)
    found = _selection(root, _css_of_like(root, examples, excluded))
    matched = {element.node.mem_id for element in found.elements}
    if any(e.node.mem_id not in matched for e in examples) or any(e.node.mem_id in matched for e in excluded):
        raise UsageError("No selector holds these examples and leaves out the excluded ones. Take one of them back.")
    return found


def items_of(scope: Document | Element, selection: Selection) -> Selection:
    """The cards or rows that hold the selected elements."""
    root = root_of(scope)
    if not selection.elements or selection.selector == ITSELF:
        return selection
    host = entrance(root, first := selection.elements[0])
    if host is not first and all(element.document is first.document for element in selection.elements):
        inner = items_of(behind(host), Selection(selection.selector, selection.elements))
        if inner.selector != selection.selector:
            return _selection(root, f"{_css_of(root, [host.node])} >>> {inner.selector.text}")
        return selection
    nodes = {(node := entrance(root, element).node).mem_id: node for element in selection.elements}
    items = containers(root, list(nodes.values()))
    if host is first and {item.mem_id for item in items} == nodes.keys():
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
    return _selection(root := root_of(scope), _css_of_exactly(root, found))


def alone(scope: Document | Element, element: Element) -> Selector:
    """A stable selector whose first visible match is this control, or the one that it is a part of."""
    return control_selector(root_of(scope), element)


def written(selector: Selector) -> str | dict[str, str]:
    """As it stands in YAML."""
    return selector.text if selector.kind == "css" else {selector.kind: selector.text}


def _selection(root: Element, css: str) -> Selection:
    selector = Selector("css", css)
    return Selection(selector, elements(root, selector))


def _css_of_like(root: Element, examples: list[Element], excluded: Sequence[Element]) -> str:
    here = [example.node for example in examples if entrance(root, example) is example]
    deeper = [example for example in examples if example.document is not root.document]
    parts = [_css_behind(root, deeper, excluded)] if deeper else []
    if here:
        shunned = [element.node for element in excluded if element.document is root.document]
        groups = [peers(root, node) for node in here]
        nodes = list({node.mem_id: node for group in groups for node in group}.values())
        parts.append(_css_of(root, without_like(root, nodes, here, shunned), shunned))
    return ", ".join(parts)


def _css_behind(root: Element, examples: list[Element], excluded: Sequence[Element]) -> str:
    """Each component of a list has a shadow root of its own, so the hosts repeat, or what is in one does."""
    hosts = [entrance(root, example) for example in examples]
    first = hosts[0].node.mem_id
    inside = [example for example, host in zip(examples, hosts, strict=True) if host.node.mem_id == first]
    behind_others = [(e, entrance(root, e)) for e in excluded if e.document is not root.document]
    inner = _css_of_like(behind(hosts[0]), inside, [e for e, host in behind_others if host.node.mem_id == first])
    if is_frame(hosts[0]):
        return f"{_css_of(root, [host.node for host in hosts])} >>> {inner}"
    outer = _css_of_like(root, hosts, [host for _, host in behind_others if host.node.mem_id != first])
    return f"{outer} >>> {inner}"


def _css_of_exactly(root: Element, found: list[Element]) -> str:
    hosts = [entrance(root, element) for element in found]
    outer = _css_of(root, list({host.node.mem_id: host.node for host in hosts}.values()))
    if hosts[0] is found[0]:
        return outer
    inside = [e for e, host in zip(found, hosts, strict=True) if host.node.mem_id == hosts[0].node.mem_id]
    return f"{outer} >>> {_css_of_exactly(behind(hosts[0]), inside)}"


def _css_of(root: Element, nodes: list[LexborNode], shunned: Sequence[LexborNode] = ()) -> str:
    if not nodes or any(node.mem_id == root.node.mem_id for node in nodes):
        return "."
    cache = root.document.cache
    key = ("css", root.node.mem_id, frozenset(n.mem_id for n in nodes), frozenset(n.mem_id for n in shunned))
    if key not in cache:
        tags = dict.fromkeys(node.tag for node in nodes)
        found = [describe(root, nodes, shunned)]
        if len(found[0].matched) > len(nodes) or (len(tags) > 1 and found[0].cost > UTILITY):
            found = _in_groups(root, nodes, shunned) or found
        cache[key] = ", ".join(dict.fromkeys(part.css + _rest_of(root, part, shunned) for part in found))
    return str(cache[key])


def _in_groups(root: Element, nodes: list[LexborNode], shunned: Sequence[LexborNode]) -> list[Description]:
    """Examples from unrelated lists have nothing in common, and need a selector each."""
    groups: dict[tuple[str | None, ...], list[LexborNode]] = defaultdict(list)
    for node in nodes:
        groups[tuple(above.tag for above in lineage(node, root.node))].append(node)
    return [describe(root, group, shunned) for group in groups.values()] if 1 < len(groups) <= _MOST_GROUPS else []


def _rest_of(root: Element, found: Description, shunned: Sequence[LexborNode]) -> str:
    """Names one by one the shunned elements that no rule leaves out."""
    return "".join(f":not({describe(root, [node]).css})" for node in shunned if node.mem_id in found.matched)
