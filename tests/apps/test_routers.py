"""The ways back to a list, on an app built with React Router."""

import pytest

from apps.cases import FEW, Case
from apps.catalogue import only
from apps.outcomes import run_case
from apps.widgets import routed_app

CASE = Case(routed_app, FEW, "react-router", only(FEW, "name", "city"))


@pytest.mark.parametrize("router", ["memory", "browser", "none"])
def test_every_item_is_opened_without_replaying_the_pager(router, tmp_path, outcomes):
    with CASE.started(tmp_path) as site:
        outcome = outcomes[f"react-router-{router}"] = run_case(CASE, f"{site.url}?router={router}", tmp_path)
    print(outcome.report, len(site.asked("/batches/")), "requests for the list")

    assert outcome.status == 0
    assert outcome.records == CASE.expected
    assert len(site.asked("/batches/1")) < 40  # the first page's own 25 items, and the proofs
