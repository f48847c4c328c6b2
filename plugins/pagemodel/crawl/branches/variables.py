"""What `${name}` stands for in a branch."""

from datetime import date, timedelta
from typing import Any

from pagemodel.crawl.secrets import Secrets
from pagemodel.model.templates import RUN_DATE
from pagemodel.page.errors import Hopeless


def look_up(name: str, variables: dict[str, Any], day: date, secrets: Secrets) -> Any:
    root, *path = name.split(".")
    if root == "secret" and path:
        return secrets.value(name.removeprefix("secret."))
    if name in variables:
        return variables[name]
    if match := RUN_DATE.fullmatch(name):
        shifted = day + timedelta(int((match["shift"] or "0").replace(" ", "")))
        return shifted.strftime(match["spelling"]) if match["spelling"] else shifted.isoformat()
    if root not in variables:
        raise Hopeless(f"${{{name}}} is not set in this branch")
    value = variables[root]
    if isinstance(value, dict) and ".".join(path) in value:
        return value[".".join(path)]
    for part in path:
        if isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            value = value[int(part)]
        elif isinstance(value, dict) and part in value:
            value = value[part]
        else:
            has = f"it has {', '.join(value)}" if isinstance(value, dict) else "it is no row"
            raise Hopeless(f"${{{root}}} has no `{part}`; {has}")
    return value
