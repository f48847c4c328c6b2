import pytest

from apps.cases import CASES
from apps.outcomes import run_case


@pytest.mark.parametrize("name", CASES)
def test_first_model_gives_every_record(name, tmp_path, outcomes):
    case = CASES[name]
    with case.started(tmp_path) as url:
        outcome = run_case(case, url, tmp_path)
    outcomes[name] = outcome
    print(outcome.report)

    assert outcome.status == 0
    assert outcome.records == case.expected
