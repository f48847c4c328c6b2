import re

import pytest

from repository import REPOSITORY

ROOT = REPOSITORY
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page_and_the_architecture_every_package():
    readme, architecture = (ROOT / "README.md").read_text(), (ROOT / "docs/project/architecture.md").read_text()
    assert {page.name for page in PAGES[1:]} == set(re.findall(r"\(docs/(\w+\.md)", readme))
    packages = {file.parent.name for file in (ROOT / "plugins" / "pagemodel").glob("*/__init__.py")}
    assert set(re.findall(r"(?m)^  (\w+)/ ", architecture)) == packages
