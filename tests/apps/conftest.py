from collections import Counter

import pytest

from apps.outcomes import Verdict

OUTCOMES = pytest.StashKey[dict]()
ROW = "{:<32}{:<26}{:>5}{:>7}{:>10}{:>9}  {}"


@pytest.fixture
def outcomes(pytestconfig):
    """Each case's outcome by its name, for the closing table."""
    return pytestconfig.stash.setdefault(OUTCOMES, {})


def pytest_terminal_summary(terminalreporter, config):
    outcomes = config.stash.get(OUTCOMES, {})
    if not outcomes:
        return
    write = terminalreporter.write_line
    terminalreporter.section("apps")
    write(ROW.format("case", "class", "got", "right", "expected", "seconds", "how its lists ended"))
    for name, outcome in outcomes.items():
        counts = len(outcome.records), outcome.right, len(outcome.expected)
        write(ROW.format(name, outcome.verdict, *counts, f"{outcome.seconds:.1f}", " | ".join(outcome.endings)))
    write("")
    tally = Counter(outcome.verdict for outcome in outcomes.values())
    for verdict in Verdict:
        write(f"{tally[verdict]:>3} of {len(outcomes)} {verdict}")
