import pytest

from pagemodel.crawl.branches.program import Program
from pagemodel.model import parse_model


def program_of(steps):
    return Program(parse_model(f"steps: [{{goto: /}}, {steps}]"))


@pytest.mark.parametrize(
    ("steps", "stages"),
    [
        ("{each: li}, {extract: {a: b}}", []),
        ("{each: li}, {download: a}", []),
        ("{each: li}, {when: b}, {click: .}", ["each: li"]),
        ("{paginate: {next: a}}, {each: li}, {follow: a}", ["follow: a"]),
        ("{values: {of: [1], as: n}}, {paginate: {next: a}}, crawl", ["values: n", "crawl"]),
        ("{fork: [[{click: a}], []]}, {follow: b}", ["fork: 2 ways", "follow: b"]),
        ("{collect: {as: all, steps: [{follow: a}]}}", []),
    ],
)
def test_a_stage_begins_where_branches_need_pages_of_their_own(steps, stages):
    assert program_of(steps).stages() == ["input", *stages]


@pytest.mark.parametrize(
    ("later", "is_strict"),
    [
        ("{extract: {a: .a, b: .b, c: .c}}", True),
        ("{extract: {a: .a, b: .b, c: h1}}", False),
        ("{extract: {a: .a, b: .b, c: .c, d: {css: .d, optional: true}}}", False),
        ("{click: a}, {extract: {a: .a, b: .b, c: .c}}", False),
    ],
)
def test_strict_readers_fail_on_any_other_page(later, is_strict):
    assert program_of(later).start.has_strict_readers is is_strict
