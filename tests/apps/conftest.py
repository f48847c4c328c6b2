from collections import Counter

import pytest

from apps.drafts import Judgement
from apps.outcomes import Verdict

OUTCOMES = pytest.StashKey[dict]()
DRAFTS = pytest.StashKey[dict]()
HELD_OUT_DRAFTS = pytest.StashKey[dict]()
DRAFT_ROW = "{:<32}{:<22}{:>9}  {}"
ROW = "{:<32}{:<26}{:>5}{:>7}{:>10}{:>9}  {}"


@pytest.fixture
def outcomes(pytestconfig):
    """Each case's outcome by its name, for the closing table."""
    return pytestconfig.stash.setdefault(OUTCOMES, {})


@pytest.fixture
def drafts(pytestconfig):
    """What came of Suggest on each app, by its name, for the closing table."""
    return pytestconfig.stash.setdefault(DRAFTS, {})


@pytest.fixture
def held_out_drafts(pytestconfig):
    """As `drafts`, for the apps that Suggest was not tuned on."""
    return pytestconfig.stash.setdefault(HELD_OUT_DRAFTS, {})


def pytest_terminal_summary(terminalreporter, config):
    if outcomes := config.stash.get(OUTCOMES, {}):
        show_outcomes(terminalreporter, outcomes)
    if drafts := config.stash.get(DRAFTS, {}):
        show_drafts(terminalreporter, "suggested models", drafts)
    if drafts := config.stash.get(HELD_OUT_DRAFTS, {}):
        show_drafts(terminalreporter, "suggested models, held out", drafts)


def show_drafts(terminalreporter, title, drafts):
    write = terminalreporter.write_line
    terminalreporter.section(title)
    write(DRAFT_ROW.format("app", "first draft", "seconds", "its fault and its doubts"))
    for name, drafted in drafts.items():
        remarks = " | ".join(filter(None, (drafted.fault, *drafted.doubts)))
        write(DRAFT_ROW.format(name, drafted.judgement, f"{drafted.seconds:.1f}", remarks))
    write("")
    tally = Counter(drafted.judgement for drafted in drafts.values())
    for judgement in Judgement:
        write(f"{tally[judgement]:>3} of {len(drafts)} {judgement}")
    exact = sum(drafted.fault is None for drafted in drafts.values())
    write(f"the first draft gave exactly the right records on {exact / len(drafts):.0%} of the apps")


def show_outcomes(terminalreporter, outcomes):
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
