from pagemodel.crawl.commands.base import Command
from pagemodel.model import steps
from pagemodel.model.step import BEHAVIOURS, COMMANDS, shape_named


def test_each_of_our_shapes_is_registered_with_a_behaviour():
    ours = {shape.command: shape for shape in vars(steps).values() if isinstance(getattr(shape, "command", 0), str)}
    assert "goto" in ours
    assert {name: shape_named(name) for name in ours} == ours
    assert all(issubclass(BEHAVIOURS[name], Command) for name in ours)
    assert set(COMMANDS) == set(BEHAVIOURS)
