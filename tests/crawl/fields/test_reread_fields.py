"""Which field of the record is noted when a value is read otherwise than format version 1 read it."""

import pytest

PAGE = '<div><p class="price">$19<sup>99</sup></p></div>'
PRICE = "price: {css: .price, type: number}"


@pytest.mark.parametrize(
    ("steps", "noted"),
    [
        (f"- extract: {{offer: {{css: div, fields: {{{PRICE}}}}}}}", {"offer"}),
        (f"- collect: {{as: offers, steps: [{{extract: {{{PRICE}}}}}]}}", {"offers"}),
        (f'- extract: {{{PRICE}, label: {{value: "for ${{price}}"}}, text: div}}', {"price", "label"}),
    ],
    ids=["nested", "collected", "made from it"],
)
def test_the_records_own_field_is_noted(read, steps, noted):
    assert read(PAGE, steps).noted("reread") == noted
