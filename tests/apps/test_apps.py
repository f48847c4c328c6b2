import pytest

from apps.held_out import ALL_CASES
from apps.outcomes import run_case


@pytest.mark.parametrize("name", ALL_CASES)
def test_first_model_gives_every_record(name, tmp_path, outcomes):
    case = ALL_CASES[name]
    with case.started(tmp_path) as url:
        outcome = run_case(case, url, tmp_path)
    outcomes[name] = outcome
    print(outcome.report)

    assert outcome.status == 0
    assert outcome.records == case.expected
