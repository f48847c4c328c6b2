import random

import pytest

from gazette import story
from pagemodel.content.articles.repeats import Repeats

PLEA = "Please support our reporting with a gift today."
QUOTED = "The minister said that no decision had been taken, and that none would be before the spring."


def own(number):
    return [f"{paragraph} That was day {number}." for paragraph in story(2 * number + 20).paragraphs]


def cleaned(texts, structure=()):
    """Each text is a list of paragraphs, under a title of its own."""
    repeats = Repeats()
    for number, paragraphs in enumerate(texts):
        repeats.note("site", f"Title {number}", "\n\n".join(paragraphs), structure)
    return [repeats.without_repeats("site", "\n\n".join(parts), structure).split("\n\n") for parts in texts]


def with_line(paragraphs, line, place):
    return [*paragraphs[:place], line, *paragraphs[place:]]


@pytest.mark.parametrize(
    ("line", "place", "holders", "stories", "is_dropped"),
    [
        ("Advertisement", 1, 3, 3, True),
        ("Advertisement", 1, 4, 20, True),
        ("Advertisement", 1, 2, 2, False),
        ("Story continues below…", 1, 3, 9, True),
        ("Read more:", 1, 3, 9, True),
        ("He added:", 1, 5, 9, False),
        ("She declined to comment.", 1, 5, 9, False),
        (PLEA, 1, 9, 10, True),
        (PLEA, 99, 3, 3, True),
        (PLEA, 0, 5, 12, True),
        (QUOTED, 99, 2, 2, False),
        (QUOTED, 99, 3, 4, False),
        (QUOTED, 1, 7, 10, False),
        (f"“{QUOTED}”", 1, 10, 10, False),
        ("Ingredients", 1, 10, 10, False),
    ],
)
def test_how_often_a_line_must_recur_to_be_dropped(line, place, holders, stories, is_dropped):
    plain = [own(number) for number in range(stories)]
    texts = [with_line(text, line, place) for text in plain[:holders]] + plain[holders:]
    assert cleaned(texts, structure={"Ingredients"}) == (plain if is_dropped else texts)


@pytest.mark.parametrize(("label", "is_dropped"), [("Lesen Sie auch:", True), ("Hirdetés", True), ("Share", False)])
def test_a_usual_wording_is_a_label_however_it_is_marked_up(label, is_dropped):
    plain = [own(number) for number in range(9)]
    texts = [with_line(text, label, 1) for text in plain[:3]] + plain[3:]
    assert cleaned(texts, structure={label}) == (plain if is_dropped else texts)


def test_a_story_that_grows_under_new_headlines_keeps_its_start():
    versions = [[part for number in range(count) for part in own(number)] for count in (1, 2, 3, 5, 9)]
    assert cleaned([*versions, own(20)]) == [*versions, own(20)]


def test_briefs_lose_a_plea_that_is_longer_than_they_are():
    briefs = [[f"The lock at weir {number} is closed."] for number in range(6)]
    assert cleaned([[*brief, PLEA * 4] for brief in briefs]) == briefs


def test_the_order_of_the_stories_plays_no_part():
    chance = random.Random(1)
    shared = [PLEA, QUOTED, "Advertisement", *own(30)]
    for _ in range(40):
        texts = [own(chance.randrange(8)) + chance.sample(shared, chance.randrange(5)) for _ in range(9)]
        assert cleaned(texts[::-1])[::-1] == cleaned(texts)
