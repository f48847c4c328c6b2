import pytest

from pagemodel.store.history._counterparts import Rereading, counterparts


def paired(old, new, reread="a", key=()):
    """Each text is a record of the fields `a` and, after a bar, `b`."""
    rereading = Rereading(frozenset([reread]), key)
    stored, found = (
        [rereading.likeness(text, dict(zip("ab", text.split("|"), strict=False))) for text in texts.split()]
        for texts in (old, new)
    )
    return " ".join(f"{old}>{new}" for old, new in sorted(counterparts(stored, found).items()))


@pytest.mark.parametrize(
    ("old", "new", "options", "expected"),
    [
        ("1999 2550 300", "4.00 19.99 25.50", {}, "1999>19.99 2550>25.50"),
        ("01Oak 02Elm 03Fir", "Fir Oak Yew", {}, "01Oak>Oak 03Fir>Fir"),
        ("/caf%C3%A9|x /b|y", "/caf%E9|z /b|y", {"key": ("a",)}, "/caf%C3%A9|x>/caf%E9|z"),
        ("|x |y", "Elm|y Oak|x", {}, "|x>Oak|x |y>Elm|y"),
        ("09:00|x 10:00|x", "11:00|x 12:00|x", {}, "09:00|x>11:00|x 10:00|x>12:00|x"),
        ("Photo Video", "Storm Flood", {"reread": ""}, "Photo>Storm Video>Flood"),
        ("01Oak|1 02Elm|2", "Elm|1 Oak|2", {"key": ("a",)}, "01Oak|1>Oak|2 02Elm|2>Elm|1"),
        ("/p/1|x /p/2|y", "/p/12|z /p/2|y", {"key": ("a",)}, ""),
        ("Oak Elm Fir", "Oak Yew Fir", {"reread": ""}, ""),
        ("01Oak|x", "Oak|y", {}, ""),
    ],
)
def test_counterparts_are_found_by_likeness_and_a_replaced_record_has_none(old, new, options, expected):
    assert paired(old, new, **options) == expected
