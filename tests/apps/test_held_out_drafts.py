"""`pagemodel suggest` on the apps that it was not tuned on. The closing table gives their rate apart."""

import pytest

from apps.drafts import Judgement, draft_and_run
from apps.held_out import HELD_OUT
from apps.list_pages import list_pages

PAGES, _ = list_pages(HELD_OUT)


@pytest.mark.parametrize("name", HELD_OUT)
def test_the_first_draft_is_exact_or_unsure(name, tmp_path, held_out_drafts):
    page = PAGES[name]
    with page.case.started(tmp_path) as url:
        drafted = held_out_drafts[name] = draft_and_run(page, url, tmp_path)
    print(drafted.model, drafted.report, sep="\n")

    assert drafted.judgement is not Judgement.SILENT, drafted.fault
