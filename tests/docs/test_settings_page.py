import re

from pagemodel.settings import Settings
from repository import REPOSITORY

PAGE = REPOSITORY / "docs/reference/settings.md"
ROW = re.compile(r"(?m)^\| `(PAGEMODEL_\w+)` \| (.*) \| (.*) \|$")


def test_the_table_is_that_of_the_settings():
    assert ROW.findall(PAGE.read_text(encoding="utf-8")) == list(Settings.described()), "run `make format`"


def test_no_other_page_has_a_table_of_settings():
    pages = (REPOSITORY / "docs").rglob("*.md")
    assert [page for page in pages if ROW.search(page.read_text(encoding="utf-8"))] == [PAGE]
