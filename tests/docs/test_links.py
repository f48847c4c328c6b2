"""The manual's links, checked without MkDocs."""

import re

import pytest
import yaml

from manual import DOCS, anchor_of, section
from repository import REPOSITORY

MANUAL = sorted(DOCS.rglob("*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return set(map(anchor_of, headings))


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        yield (page.parent / (file or page.name)).resolve(), anchor


def pages_under(navigation):
    for entry in navigation:
        [target] = entry.values()
        if isinstance(target, list):
            yield from pages_under(target)
        else:
            yield DOCS / target


@pytest.mark.parametrize("page", [REPOSITORY / "README.md", *MANUAL], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target}#{anchor}"


def test_the_manual_links_to_no_file_that_the_site_lacks():
    outside = [(page.name, target) for page in MANUAL for target, _ in links(page) if DOCS not in target.parents]
    assert outside == []


def test_the_navigation_has_every_page_once():
    navigation = yaml.safe_load((REPOSITORY / "mkdocs.yml").read_text())["nav"]
    assert sorted(pages_under(navigation)) == MANUAL


def test_the_architecture_lists_every_package():
    architecture = (DOCS / "project/architecture.md").read_text()
    packages = {file.parent.name for file in (REPOSITORY / "plugins/pagemodel").glob("*/__init__.py")}
    assert set(re.findall(r"(?m)^  (\w+)/ ", architecture)) == packages


def test_the_modules_that_the_architecture_names_exist():
    table = section(DOCS / "project/architecture.md", "where-a-feature-lives")
    rows = re.findall(r"(?m)^\|[^|]+\|([^|]+)\|([^|]+)\|$", table)
    paths = [f"model/{name}" for keys, _ in rows for name in re.findall(r"`(\S+\.py)`", keys)]
    paths += [name for _, work in rows for name in re.findall(r"`(\S+)`", work)]
    assert len(paths) > 40
    assert [path for path in paths if not (REPOSITORY / "plugins/pagemodel" / path).exists()] == []


def test_the_upgrade_names_each_migration_since_the_first_release():
    files = (REPOSITORY / "plugins/pagemodel/store/migrations/versions").glob("0*.py")
    later = sorted(file.name[:4] for file in files if file.name[:4] > "0004")
    assert re.findall(r"(?m)^\| (\d{4}) \|", (DOCS / "operate/upgrading.md").read_text()) == later
