"""The gallery is whole. By its name, this file runs last."""

import re

import pytest

from repository import REPOSITORY

STATIC = REPOSITORY / "plugins/pagemodel/studio/static"
OPENS_A_DIALOG = re.compile(r"(?<!function )(?<![#\w])(ask|askAndApply|overlay|showDialog|showModal)\(")


@pytest.mark.usefixtures("gallery")
def test_every_dialog_has_been_looked_at(dialogs_seen):
    openers = {
        f"{script.relative_to(STATIC)}:{number}"
        for script in STATIC.rglob("*.js")
        for number, line in enumerate(script.read_text().split("\n"), 1)
        if OPENS_A_DIALOG.search(line)
    }
    assert sorted(openers - dialogs_seen) == []
