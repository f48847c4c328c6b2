import json
import re

import pytest

from pagemodel.values import Unreadable, convert
from repository import REPOSITORY


def examples():
    page = (REPOSITORY / "docs/reference/types.md").read_text(encoding="utf-8")
    for type, section in re.findall(r"^## `(\w+)`\n(.*?)(?=^## |\Z)", page, re.MULTILINE | re.DOTALL):
        for line in section.splitlines():
            if line.startswith("| `"):
                text, locale, result = (cell.strip().strip("`") for cell in line.split("|")[1:4])
                yield type, text, locale or None, result


def test_every_type_has_examples():
    assert {type for type, *_ in examples()} == {"number", "int", "date", "datetime", "bool", "json"}


@pytest.mark.parametrize(("kind", "text", "locale", "result"), list(examples()))
def test_example(kind, text, locale, result):
    if result == "fails":
        with pytest.raises(Unreadable, match=re.escape(text)):
            convert(text, kind, locale=locale, timezone="Europe/Prague")
    else:
        value = convert(text, kind, locale=locale, timezone="Europe/Prague")
        assert json.dumps(value) == ("null" if result == "absent" else result)
