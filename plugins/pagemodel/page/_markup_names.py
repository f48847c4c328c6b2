"""The tags, classes and ids in a page's markup. One pass over the text is much quicker than a walk of the tree."""

import re
from functools import cached_property

_TAG = re.compile(r"<([a-zA-Z][a-zA-Z0-9-]*)")
_CLASSES = re.compile(r"""class=("[^"<]*|'[^'<]*|[^\s>]+)""")
_ID = re.compile(r""" id=["']?([^\s"'>]+)""")


class MarkupNames:
    """The names in some markup. Those in its comments and scripts may be among them."""

    def __init__(self, markup: str) -> None:
        self.markup = markup

    @cached_property
    def tags(self) -> set[str]:
        return {tag.lower() for tag in set(_TAG.findall(self.markup))}

    @cached_property
    def class_lists(self) -> list[list[str]]:
        """The distinct values of `class`."""
        return [value.lstrip("\"'").split() for value in set(_CLASSES.findall(self.markup))]

    @cached_property
    def classes(self) -> set[str]:
        return {name for names in self.class_lists for name in names}

    @cached_property
    def ids(self) -> set[str]:
        return set(_ID.findall(self.markup))
