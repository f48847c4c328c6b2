"""An edit of one value inside `{ }` changes no other."""

from pagemodel.studio.editor._draft import plain_data
from pagemodel.studio.editor._typed_values import unmarked
from pagemodel.studio.editor._yaml_edits import rewritten

ONE_LINE = """steps:
- extract:
    size: {css: "b",  map: {S: "1", "10": "5"}, default: "007"}  # by hand
"""


def with_size(change):
    data = plain_data(ONE_LINE, "m.yaml")
    change(data["steps"][0]["extract"]["size"])
    return rewritten(ONE_LINE, unmarked(data), is_json=False)


def test_a_changed_value_leaves_its_neighbours_as_they_are_spelled():
    as_javascript_has_it = {"$yaml": '{"10": "5", M: "1"}'}
    assert with_size(lambda size: size.update(map=as_javascript_has_it)) == ONE_LINE.replace("S:", "M:")
    assert with_size(lambda size: size.update(css="i, u")) == ONE_LINE.replace('"b"', '"i, u"')


def test_an_added_key_leaves_the_others_as_they_are_spelled():
    assert with_size(lambda size: size.update(attr="title")) == ONE_LINE.replace('"007"', '"007", attr: title')


def test_a_long_list_goes_on_below_its_first_entry():
    towns = [f"town{number}" for number in range(30)]
    lines = rewritten("input: ['town0']  # ours\n", {"input": towns}, is_json=False).splitlines()
    assert [line[:17] for line in lines] == ["input: ['town0', ", "        town15, t", "        town29]  "]


def test_another_order_is_a_change():
    text = "replace: {a: 'b', b: c}\n"
    assert rewritten(text, {"replace": {"b": "c", "a": "b"}}, is_json=False) == "replace: {b: c, a: 'b'}\n"
