"""Which locators a model has, and how each is judged."""

import pytest

from pagemodel.model import parse_model
from pagemodel.repair.slots import Role, slots_of


@pytest.mark.parametrize(
    ("step", "role"),
    [
        ("each: li", Role.LIST),
        ("follow: a", Role.LIST),
        ("wait: {css: li}", Role.LIST),
        ("find: main", Role.PLACE),
        ("table: table", Role.PLACE),
        ("click: button", Role.CONTROL),
        ("when: {css: .sale}", Role.CONTROL),
        ("paginate: {next: a}", Role.CONTROL),
        ("extract: {name: h1}", Role.FIELD),
        ("extract: {reviews: {css: li, all: true, fields: {by: b}}}", Role.LIST),
    ],
)
def test_a_locators_role_follows_from_its_command(step, role):
    model = parse_model(f"steps:\n- goto: https://shop.example/\n- {step}\n- extract: {{url: {{get: url}}}}")
    assert slots_of(model)[0].role is role
