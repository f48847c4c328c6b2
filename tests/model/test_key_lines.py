"""A failure or a broken locator is shown at its own line, not at the first of its step."""

import json

import pytest

from pagemodel.model import parse_model
from pagemodel.model.key_lines import line_of_failure
from pagemodel.repair.slots import slots_of

MODEL = """\
steps:
  - goto: https://shop.example/
  - paginate:
      max_pages: 3
      next: a.next
  - extract:
      # The price: in euros.
      reviews:
        css: li
        all: true
        fields:
          name: b
      "name": h1
      css: .style
      price:
        css: .price
  - table:
      css: table
      columns:
        size: {heading: Size}
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("step", "cause", "line"),
    [
        (6, "field `price`: nothing matches", 15),
        (6, "field `name`: nothing matches", 13),
        (6, "field `reviews.name`: nothing matches", 12),
        (6, "field `css`: nothing matches", 14),
        (6, "field `unknown`: nothing matches", 6),
        (6, "HTTP 404", 6),
        (17, "field `size`: no number", 20),
    ],
)
def test_a_failure_is_at_its_fields_line(step, cause, line, ending):
    assert line_of_failure(parse_model(MODEL.replace("\n", ending)), step, cause) == line


def test_each_locator_has_its_own_line():
    model = parse_model(MODEL)
    lines = {slot.name: slot.line_in(model) for slot in slots_of(model)}
    assert lines == {
        "paginate: next": 5,
        "reviews": 8,
        "reviews.name": 12,
        "name": 13,
        "css": 14,
        "price": 15,
        "table": 17,
    }


def test_a_field_of_a_json_model():
    text = json.dumps({"steps": [{"goto": "https://shop.example/"}, {"extract": {"a": "h1", "b": "p"}}]}, indent="\t")
    model = parse_model(text, "shop.json")
    assert [text.split("\n")[slot.line_in(model) - 1].strip() for slot in slots_of(model)] == ['"a": "h1",', '"b": "p"']


def test_a_field_of_a_shared_file():
    shared = {"item.yaml": "- extract:\n    name: h1\n    price: .price\n"}
    model = parse_model("steps:\n- goto: https://shop.example/\n- use: item.yaml\n", "shop.yaml", shared)
    assert str(slots_of(model)[1].line_in(model)) == "3 of item.yaml (used at line 3)"
