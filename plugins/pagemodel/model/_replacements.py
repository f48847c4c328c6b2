"""Checks the texts of `replace` against their patterns."""

import re

from pagemodel.model.shape import mistake
from pagemodel.model.templates import fill_regex

_SPECIAL = re.compile(
    r"\$\{[^{}]*\}|\\(?:[\\nt]|x[2-7][0-9a-fA-F])"
    r"|\\(?P<number>[1-9]\d?)(?!\d)|\\g<(?P<name>\w+)>|(?P<stray>\\)|\$(?P<dollar>[1-9])"
)


def check_replacements(replacements: dict[str, str]) -> dict[str, str]:
    import regex

    for pattern, text in replacements.items():
        compiled = regex.compile(fill_regex(pattern, lambda _: "1"))
        groups = {*compiled.groupindex, *map(str, range(compiled.groups + 1))}
        for special in _SPECIAL.finditer(text):
            if problem := _problem_with(special, groups):
                raise mistake(pattern, f"the replacement `{text}` {problem}")
    return replacements


def _problem_with(special: re.Match[str], groups: set[str]) -> str | None:
    group = special["number"] or special["name"]
    if group and group not in groups:
        return f"uses the group {group}, which its regex lacks; a group is a part in (brackets)"
    if special["stray"]:
        return r"has a stray backslash; write \1 or \g<name> for a group, and \\ for the sign"
    if special["dollar"] in groups:
        return rf"has {special[0]}; write \{special['dollar']} for that group, or \x24 for a dollar sign"
    return None
