"""The examples of the Python reference and of the page on extensions run as they are printed."""

import re
from pathlib import Path

import pytest

import pagemodel
from repository import REPOSITORY


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture
def shop_extras(install):
    page = "project/extending-inputs.md"
    files = {code.splitlines()[0].removeprefix("# "): code for code in examples(page, "python")}
    install("\n".join(examples(page, "toml")), files)
    return examples(page, "yaml")


def test_the_python_reference(shop, saving, capsys):
    [model] = examples("reference/python.md", "yaml")
    Path("shop.yaml").write_text(shop.stand_in(model))
    printed = []
    for code in examples("reference/python.md", "python"):
        exec(shop.stand_in(code), {})
        printed.append(capsys.readouterr().out.splitlines())
    plain, failing, stored, awaited = printed
    assert plain == ["saw 20", "axe 1299.5", "awl 3"]
    assert failing[0] == "False 1"
    assert "item/unicorn" in failing[1]
    assert stored[:2] == ["[20.0, 1299.5, 3.0]", "added saw None {'name': 'saw', 'price': 20}"]
    assert awaited == ["1"]


def test_the_example_source(shop, shop_extras):
    Path("model.yaml").write_text(shop.stand_in(shop_extras[0]))
    with pytest.raises(pagemodel.UsageError, match=r"no file wishes\.txt"):
        pagemodel.run("model.yaml")
    Path("wishes.txt").write_text("an axe a saw an axe")
    assert list(pagemodel.run("model.yaml").raise_for_status()) == [{"name": "axe"}, {"name": "saw"}]


def test_the_example_strategy(shop, shop_extras):
    model = pagemodel.parse_model(shop.stand_in(shop_extras[1]))
    assert [record["name"] for record in pagemodel.run(model)] == ["saw", "axe", "awl"]
    pagemodel.run(model, strategy="depth_first")
    assert shop.opened() == ["awl", "axe", "saw", "saw", "axe", "awl"]
    assert list(pagemodel.run(model, limit=1)) == [{"name": "saw"}]
    with pytest.raises(pagemodel.ModelError, match="1: unknown strategy `last_frist`; did you mean `last_first`"):
        pagemodel.parse_model(shop_extras[1].replace("last_first", "last_frist"))
