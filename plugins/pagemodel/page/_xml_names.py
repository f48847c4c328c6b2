"""Which elements of an XML document a name in a selector means.

A name matches in any namespace, unless a sibling has it with no prefix. A declared prefix picks its namespace.
"""

import re
from dataclasses import dataclass, field

from pagemodel.model.css import CSS_LITERAL
from pagemodel.model.paths import XPATH_LITERAL

# Attributes that elements have in the tree that CSS searches.
PREFIXES = "pagemodel-prefixes"  # all that the document declares for its namespace
PREFIXED = "pagemodel-prefixed"  # it is written with one
OUTRANKED = "pagemodel-outranked"  # a sibling has its name, with no prefix

_CSS_NAME = re.compile(
    rf"(?<![^\s,>+~(])(?:(?P<prefix>[\w*-]+)(?:\\:|\|))?(?P<name>[\w-]+|\*)|\[(?:{CSS_LITERAL}|[^\]])*\]|{CSS_LITERAL}"
)
_XPATH_NAME = re.compile(
    r"(?P<attribute>@\s*|attribute::\s*)?(?:(?P<prefix>[^\W\d][\w.-]*):)?(?P<name>[^\W\d][\w.-]*+|\*)(?!\s*(?:\(|::))"
    rf"|[\w.-]+|{XPATH_LITERAL}"
)


@dataclass
class XmlNames:
    """The prefixes that a document declares, and how selectors are spelled to respect them."""

    namespaces: dict[str, str] = field(default_factory=dict)  # by lower-cased prefix
    outranked: set[str] = field(default_factory=set)  # the lower-cased names of such elements

    def in_css(self, css: str) -> str:
        def spelled(token: re.Match[str]) -> str:
            prefix = (token["prefix"] or "").lower()
            name = token["name"]
            if prefix in self.namespaces:
                return f'{name}[{PREFIXES}~="{prefix}"]'
            if name and prefix != "*" and name.lower() in self.outranked:
                return f"{name}:not([{OUTRANKED}])"
            return token[0]

        return _CSS_NAME.sub(spelled, css)

    def in_xpath(self, xpath: str) -> str:
        """The XPath with its names respelled. Whoever compiles it provides the three functions that it calls."""

        def spelled(token: re.Match[str]) -> str:
            prefix = (token["prefix"] or "").lower()
            name = token["name"]
            if prefix in self.namespaces and token["attribute"]:
                in_namespace = f"[namespace-uri()=namespace-of('{prefix}')]"
                if name == "*":
                    return f"@*{in_namespace}"
                return f"@*[local-name()='{name}']{in_namespace}"
            if prefix in self.namespaces:
                return f"{name}[answers-to('{prefix}')]"
            if name and not token["attribute"] and name.lower() in self.outranked:
                return f"{name}[not(is-outranked())]"
            return token[0]

        return _XPATH_NAME.sub(spelled, xpath)
