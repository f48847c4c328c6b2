from pathlib import Path

import pytest

from pagemodel.formats.writers._xlsx import LONGEST_CELL

OLD = "what an earlier run wrote"
SAVING = pytest.mark.parametrize("flags", [[], ["--save"]], ids=["unsaved", "saved"])


def run_into(pagemodel, model, name, *flags):
    Path(name).write_text(OLD)
    result = pagemodel("run", pagemodel.model(model), "--output", name, *flags)
    return result, Path(name).read_text()


@SAVING
def test_records_that_the_file_cannot_take_are_not_lost(pagemodel, serve, flags):
    text = "x" * (LONGEST_CELL + 1)
    site = serve({"/": f"<p>{text}</p>"})
    result, file = run_into(pagemodel, f"steps: [goto: {site.url}, extract: {{text: p}}]", "out.xlsx", *flags)
    assert (result.status, file) == (1, OLD)
    assert "out.xlsx was not written: the field text of record 1 is longer" in result.err
    assert Path(result.word_after("the records are in ")).read_text() == f'{{"text": "{text}"}}\n'
    if flags:
        assert pagemodel("runs", pagemodel.name, "--json").column("status") == ["success"]
        assert pagemodel("export", pagemodel.name).column("text") == [text]


@SAVING
@pytest.mark.parametrize("listing", ["- follow: a.item", "- follow: {css: a.none, optional: true}"])
def test_a_red_run_without_records_leaves_the_old_file(pagemodel, shop, flags, listing):
    shop.broken = set(shop.prices)
    result, file = run_into(pagemodel, shop.model(listing=listing), "out.jsonl", *flags)
    assert (result.status, file) == (1, OLD)
    assert "out.jsonl is left as it was" in result.err


def test_a_red_run_writes_the_records_that_it_has(pagemodel, shop):
    shop.broken = {"a", "b"}
    result, file = run_into(pagemodel, shop.model(), "out.jsonl")
    assert (result.status, file) == (1, '{"price": 3, "name": "c"}\n')


@SAVING
def test_a_green_run_without_records_empties_the_file(pagemodel, shop, flags):
    model = shop.model("checks: {min_records: 0}", "- follow: {css: a.none, optional: true}")
    result, file = run_into(pagemodel, model, "out.jsonl", *flags)
    assert (result.status, file) == (0, "")
