"""Which steps a suggestion takes the place of."""

import pytest

from pagemodel.studio.editor._suggestion import _ACTIVITIES, _DOUBTS, span_of_list
from pagemodel.suggest.findings import Activity, DoubtKind


@pytest.mark.parametrize(
    "steps",
    [
        "goto ^ []",
        "goto [ paginate each extract ^ ]",
        "goto [ ^ paginate table ]",
        "goto extract [ each ^ extract ] yield",
        "goto each extract follow ^ []",
        "goto each extract follow extract ^ []",
        "goto each follow [ each extract ^ ]",
        "goto each click ^ []",
        "goto [ paginate each extract click find extract ^ ]",
        "goto [ each ^ extract click find extract ]",
    ],
)
def test_the_steps_of_the_list_at_a_place(steps):
    """The place is at ^, and the span is in brackets."""
    sequence = []
    marks = {}
    for word in steps.replace("[]", "[ ]").split():
        if word.isalpha():
            sequence.append({word: {}})
        else:
            marks[word] = len(sequence)
    assert span_of_list(sequence, marks["^"]) == slice(marks["["], marks["]"])


def test_a_pager_that_opens_the_pages_stays():
    assert span_of_list([{"paginate": {"url": "/${page}"}}, {"each": "li"}], 2) == slice(1, 2)


def test_all_that_suggest_can_say_has_words():
    assert _DOUBTS.keys() == set(DoubtKind)
    assert _ACTIVITIES.keys() == set(Activity)
