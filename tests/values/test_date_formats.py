import json
import re
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemodel.values import Unreadable
from pagemodel.values.date_formats import read_by_format
from repository import REPOSITORY

SECTION = (REPOSITORY / "docs/reference/types.md").read_text(encoding="utf-8").split("## Format")[1].split("\n## ")[0]
EXAMPLES = [
    [cell.strip().strip("`") for cell in line.split("|")[1:5]]
    for line in SECTION.splitlines()
    if line.startswith("| `")
]


@pytest.mark.parametrize(("text", "locale", "spelling", "result"), EXAMPLES)
def test_documented_example(text, locale, spelling, result):
    if result == "fails":
        with pytest.raises(Unreadable, match=re.escape(text)):
            read_by_format(text, spelling, locale or None, "Europe/Prague", with_time=True)
    else:
        value = read_by_format(text, spelling, locale or None, "Europe/Prague", with_time=True)
        assert json.dumps(value) == ("null" if result == "absent" else result)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2068, 1, 1)),
    st.sampled_from(["%y%m%d", "%A %-d %B %Y", "%b%d,%Y", "%Y-%j", "%G-%V-%u", "%D", "%e.%m.%Y"]),
    st.sampled_from(["%H%M%S", "%T", "%I:%M:%S%p", "%-H.%M.%S"]),
)
def test_what_strftime_wrote_is_read_back(moment, day, clock):
    spelling = f"{day} {clock}"
    read = read_by_format(moment.strftime(spelling), spelling, None, "UTC", with_time=True)
    assert read == f"{moment:%Y-%m-%dT%H:%M:%S}+00:00"


def test_a_format_in_another_notation_is_shown_in_this_one():
    with pytest.raises(ValueError, match=re.escape('write DD.MM.YYYY as "%d.%m.%Y"')):
        read_by_format("04.03.2026", "DD.MM.YYYY", None, "UTC", with_time=False)
