"""What `${name}` stands for in a branch."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from pagemodel.crawl.secrets import Secrets
from pagemodel.model.templates import RUN_DATE
from pagemodel.page.errors import Hopeless


def look_up(name: str, variables: dict[str, Any], day: date, secrets: Secrets) -> Any:
    if name.startswith("secret."):
        return secrets.value(name.removeprefix("secret."))
    if name not in variables and (match := RUN_DATE.fullmatch(name)):
        return _run_date(day, match["shift"], match["spelling"])
    return variable(name, variables)


def variable(name: str, variables: Mapping[str, Any]) -> Any:
    """A variable, or what the dots in the name lead to inside it."""
    if name in variables:
        return variables[name]
    root, *path = name.split(".")
    if root not in variables:
        raise Hopeless(f"${{{name}}} is not set in this branch")
    value = variables[root]
    if isinstance(value, dict) and ".".join(path) in value:
        return value[".".join(path)]  # a column with a dot in its name
    for part in path:
        value = _member(value, part, root)
    return value


def _run_date(day: date, shift: str | None, spelling: str | None) -> str:
    if shift:
        day += timedelta(days=int(shift.replace(" ", "")))
    return day.strftime(spelling) if spelling else day.isoformat()


def _member(value: Any, part: str, root: str) -> Any:
    if isinstance(value, list) and part.isdecimal() and int(part) < len(value):
        return value[int(part)]
    if not isinstance(value, dict):
        raise Hopeless(f"${{{root}}} has no `{part}`; it is no row")
    if part not in value:
        raise Hopeless(f"${{{root}}} has no `{part}`; it has {', '.join(value)}")
    return value[part]
