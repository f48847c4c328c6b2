"""What a run tries on its way back to a list leaves no trace in its archive."""

import pytest

from item_apps import item_app

MODEL = """
steps:
  - goto: ${input}
  - paginate: {next: .next}
  - each: {css: ITEMS, back: .back}
  - click: .
  - extract: {title: h1}
"""


@pytest.mark.long
@pytest.mark.parametrize(
    "app",
    [
        {},
        {"back": "counts unseen"},
        {"back": "skips a page unseen"},
        {"back": "counts unseen", "history": True},
        {"link": "nothing"},
        {"link": "sets a cookie"},
        {"link": "shows it in place"},
    ],
    ids=str,
)
def test_a_replay_gives_the_records_of_the_run(recording, serve, app):
    model = MODEL.replace("ITEMS", "li a" if "link" in app else "li")
    records = recording.record(model, serve(item_app(3, 2, **app)))
    assert len({record["title"] for record in records}) == 6
    assert recording.replay() == (records, [])
