"""Edits scalars, and the entries inside `{ }` and `[ ]`, so that their neighbours keep their spelling."""

import json
import re
from itertools import pairwise
from typing import Any, NamedTuple

import yaml

from pagemodel.model.source import Literal
from pagemodel.model.yaml_writer import Quoted, on_one_line
from pagemodel.studio.editor._entries import Match, Pair, are_of_a_kind, is_same, matches

_WIDEST_LINE = 120  # an added entry that would go beyond it starts a line
_ANCHOR = re.compile(r"(&\S+\s+)?")
_OPENING = re.compile(r"(&\S+\s+)?[\[{]")
_GAP = re.compile(r"(?P<comma>[ \t]*,)?(?P<comment>[ \t]*#.*)?(?P<lead>(?:\s|#.*)*+)")


class _Member(NamedTuple):
    """An entry of a flow list or mapping, as it stands in the text."""

    key: Any  # its node; none in a list
    node: Any
    lead: str  # the spaces, line ends and lines of comment before it
    comma: str  # after it
    comment: str  # that ends its line


class _Layout(NamedTuple):
    """A flow list or mapping, as it stands in the text."""

    opening: str
    members: list[_Member]
    closing: str  # with the space before it

    @property
    def line_break(self) -> str:
        """To the column of the first entry."""
        first = self.members[0].key or self.members[0].node
        return "\n" + " " * int(first.start_mark.column)

    @property
    def usual_lead(self) -> str:
        if all("\n" in member.lead for member in self.members[1:] or self.members):
            return self.line_break
        return " "


def text_of(text: str, node: Any) -> str:
    return text[node.start_mark.index : node.end_mark.index]


def in_place_of(text: str, node: Any, new: Any, spelled: str) -> str:
    """A new value, `spelled` in our own way, under the anchor and in the quotes of the node that it replaces."""
    anchor = _ANCHOR.match(text_of(text, node))
    assert anchor is not None
    if isinstance(new, Quoted):
        new = new.text
    style = getattr(node, "style", None)
    if isinstance(new, str) and not isinstance(new, Literal) and new.isprintable():
        if style == '"':
            spelled = json.dumps(new, ensure_ascii=False)
        elif style == "'":
            spelled = "'" + new.replace("'", "''") + "'"
    return anchor[0] + spelled


def edited_flow(text: str, node: Any, old: Any, new: Any) -> str | None:
    """The text of a flow list or mapping that says the new data. None if it has to be written anew."""
    if not (getattr(node, "flow_style", False) and are_of_a_kind(old, new) and len(node.value) == len(old)):
        return None
    if (layout := _layout(text, node)) is None:
        return None
    found = matches(old, new)
    margin = " " * int(node.start_mark.column)  # so that the length of the last line is its column
    written = margin + layout.opening
    comment = ""
    for position, match in enumerate(found):
        entry = _entry(text, layout, match)
        lead = _lead(layout, match.source, is_first=position == 0)
        is_too_wide = len(written) - written.rfind("\n") + len(entry) > _WIDEST_LINE
        if "\n" not in lead and (comment or (position and match.source is None and is_too_wide)):
            lead = layout.line_break
        member = layout.members[-1 if match.source is None else match.source]
        comma = layout.members[-1].comma if position == len(found) - 1 else member.comma or ","
        comment = "" if match.source is None else member.comment
        written += lead + entry + comma + comment
    if comment and "\n" not in layout.closing:
        written += layout.line_break
    return written.removeprefix(margin) + layout.closing


def _layout(text: str, node: Any) -> _Layout | None:
    """None for what is rare: an alias, a comma that starts a line, or a pair with no braces around it."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else [(None, item) for item in node.value]
    starts = [(key or value).start_mark.index for key, value in pairs]
    opening = _OPENING.match(text, node.start_mark.index)
    has_alias = any(key and value.start_mark.index < key.end_mark.index for key, value in pairs)
    if opening is None or has_alias or starts[0] < opening.end():
        return None
    bracket = node.end_mark.index - 1
    lead = text[opening.end() : starts[0]]
    members = []
    for (key, value), (start, limit) in zip(pairs, pairwise([*starts, bracket]), strict=True):
        gap = _GAP.fullmatch(text, value.end_mark.index, limit)
        if gap is None or limit <= start:
            return None
        members.append(_Member(key, value, lead, gap["comma"] or "", gap["comment"] or ""))
        lead = gap["lead"]
    return _Layout(opening[0], members, lead + text[bracket])


def _lead(layout: _Layout, source: int | None, *, is_first: bool) -> str:
    """What goes before an entry. The first place has a spacing of its own, and a comment stays with its entry."""
    own = "" if source is None else layout.members[source].lead
    if "#" in own:
        return own
    if is_first:
        return re.sub(r"\s*#.*", "", layout.members[0].lead)
    return own if source else layout.usual_lead


def _entry(text: str, layout: _Layout, match: Match) -> str:
    if match.source is None:
        return _fresh(match.new)
    member = layout.members[match.source]
    if member.key is None:
        return _value(text, member.node, match.old, match.new.value)
    if not text_of(text, member.node) and match.new.value is not None:
        return _fresh(match.new)  # a key that had no value may have no colon either
    colon = text[member.key.end_mark.index : member.node.start_mark.index]
    key = _value(text, member.key, member.key.value, match.new.key)
    return key + colon + _value(text, member.node, match.old, match.new.value)


def _value(text: str, node: Any, old: Any, new: Any) -> str:
    if is_same(old, new):
        return text_of(text, node)
    return edited_flow(text, node, old, new) or in_place_of(text, node, new, on_one_line(new))


def _fresh(pair: Pair) -> str:
    if pair.key is None:
        return on_one_line(pair.value)
    return f"{on_one_line(pair.key)}: {on_one_line(pair.value)}"
