import pytest

from apps.cases import CASES
from apps.outcomes import Verdict, run_case


@pytest.mark.parametrize("name", CASES)
def test_first_model_gives_every_record(name, tmp_path, outcomes):
    case = CASES[name]
    with case.started(tmp_path) as url:
        outcome = run_case(case, url, tmp_path)
    outcomes[name] = outcome
    print(outcome.report)

    if case.may_be_red and outcome.verdict is Verdict.RED:
        assert outcome.status == 1
        assert outcome.records, "a list that broke off keeps its records so far"
        assert outcome.records == case.expected[: len(outcome.records)]
    else:
        assert outcome.status == 0
        assert outcome.records == case.expected
