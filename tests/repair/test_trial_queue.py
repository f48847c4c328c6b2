"""Which branches a trial runs."""

from types import SimpleNamespace

from pagemodel.repair.trial import TURNS_PER_STEP, BranchQueue


def link(number, step=1):
    return SimpleNamespace(id=f"{step} {number}", node=step, link=f"http://shop.example/{number}")


def test_each_step_gets_a_few_turns_and_a_known_page_always_gets_one():
    queue = BranchQueue(known_urls=[link(50).link])
    queue.offer(link(number) for number in range(60))
    queue.offer([link(0, step=2)])
    assert queue.take(100) == [*map(link, range(TURNS_PER_STEP)), link(50), link(0, step=2)]
    assert queue.left_out_any


def test_a_branch_that_is_offered_again_is_not_left_out():
    queue = BranchQueue(known_urls=[])
    for _ in range(2):
        queue.offer(map(link, range(TURNS_PER_STEP)))
    assert [len(queue.take(TURNS_PER_STEP - 1)) for _ in range(3)] == [TURNS_PER_STEP - 1, 1, 0]
    assert not queue.left_out_any
