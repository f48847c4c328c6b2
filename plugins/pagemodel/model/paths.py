"""Checks of XPath and JSON paths."""

import re

from pagemodel.model.templates import fill_jsonpath, fill_xpath

XPATH_LITERAL = r"""'[^']*'|"[^"]*\""""
_FUNCTION = re.compile(
    r"last|position|count|id|(local-)?name|namespace-uri|string(-length)?|concat|starts-with|contains|"
    r"substring(-before|-after)?|normalize-space|translate|boolean|not|true|false|lang|number|sum|floor|ceiling|round|"
    r"text|node|comment|processing-instruction|and|or|div|mod"
)


def replace_prefixes(xpath: str, replacement: str) -> str:
    r"""`\1` in the replacement stands for the `dc` of `dc:creator`."""
    pattern = rf"(?<![\w.-])([A-Za-z_][\w.-]*):(?=[A-Za-z_*])|{XPATH_LITERAL}"
    return re.sub(pattern, lambda token: token.expand(replacement) if token[1] else token[0], xpath)


def check_xpath(xpath: str) -> str:
    from lxml import etree

    plain = replace_prefixes(fill_xpath(xpath, lambda _: "1"), "")
    # libxml2 looks a function up only once an element reaches it.
    for name in re.findall(rf"(?<![\w-])([A-Za-z][\w-]*)\s*\(|{XPATH_LITERAL}", plain):
        if name and not _FUNCTION.fullmatch(name):
            raise ValueError(f"`{xpath}` is not XPath 1.0, which has no function `{name}`")
    try:
        etree.XPath(plain)(etree.Element("x"))
    except etree.XPathError as error:
        raise ValueError(f"`{xpath}` is not XPath 1.0: {error}") from None
    return xpath


def check_jsonpath(path: str) -> str:
    import jsonpath_rfc9535 as jsonpath

    try:
        jsonpath.compile(fill_jsonpath(path.strip(), lambda _: "1"))
    except (jsonpath.JSONPathError, RecursionError) as error:
        raise ValueError(f"`{path}` is not a JSON path such as $.items[*].name or $['@type']: {error}") from None
    return path
