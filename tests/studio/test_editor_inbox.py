"""Which of an editor's messages are answered when they come faster than the browser works."""

import asyncio

from pagemodel.studio.editor._inbox import Inbox
from pagemodel.studio.editor._messages import Pointer, Show, Wheel


def answered(*messages):
    async def drain():
        inbox = Inbox()
        for message in messages:
            inbox.put(message)
        taken = []
        while message := await inbox.take(timeout=0):
            taken.append(message)
        return taken

    return asyncio.run(drain())


def at(x, do):
    return Pointer(do=do, x=x, y=0)


def test_every_click_is_kept_but_only_the_last_move():
    messages = at(1, "point"), at(2, "pick"), at(3, "pick"), at(4, "point"), at(5, "point")
    assert answered(*messages) == [at(2, "pick"), at(3, "pick"), at(5, "point")]


def test_turns_of_the_wheel_add_up():
    [turn] = answered(Wheel(do="wheel", x=0, y=0, top=30), Wheel(do="wheel", x=0, y=0, top=50, left=5))
    assert (turn.left, turn.top) == (5, 80)


def test_another_place_drops_what_was_meant_for_the_old_one():
    show = Show(do="show", text="", at=[0])
    assert answered(at(1, "pick"), show) == [show]


def test_a_flood_is_cut_short_and_keeps_its_newest_message():
    taken = answered(*(at(x, "pick") for x in range(500)))
    assert len(taken) < 200
    assert taken[-1] == at(499, "pick")
