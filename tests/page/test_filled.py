import pytest

from pagemodel.page.filled import holds


@pytest.mark.parametrize(
    ("wanted", "held"),
    [
        ("5550100123", "(555) 010-0123"),
        ("5550100123", "+1 (555) 010-0123"),
        ("1234.5", "$1,234.50"),
        ("1234", "1 234,00 Kč"),
        ("0", "0.00"),
        ("cz65 0800", "CZ65 0800 ____"),
        ("Plzen", "Plzeň, Czechia"),
        ("1/3/2026", "01.03.2026"),
        ("01032026", "01/03/2026"),
        ("2026-03-31", "31.3.26"),
        ("2026-03-03", "03/03/2026"),
        ("2026-03-31", "20260331"),
        ("2026-03-31", "31 Mar, 12:00"),
        ("2026-03-31", "Tue, March 31st"),
        ("2026-03-31 09:05", "2026-03-31T09:05"),
        ("", "+1 (___) ___"),
    ],
)
def test_a_mask_may_respell_a_value(wanted, held):
    assert holds(held, wanted)


@pytest.mark.parametrize(
    ("wanted", "held"),
    [
        ("Praha", ""),
        ("Praha", "Pra"),
        ("12a", "12"),
        ("1.5", "15"),
        ("15", "1.5"),
        ("15", "0.15"),
        ("-5", "5"),
        ("5", "50"),
        ("0", ""),
        ("2026-03-31", "03/30/2026"),
        ("2026-03-31", "March 31, 2025"),
        ("2026-03-31", "20.02.6033"),
        ("2026-03-31", "31.3.25"),
        ("", "old"),
    ],
)
def test_a_changed_value_is_not_held(wanted, held):
    assert not holds(held, wanted)
