"""The shipped patterns, and what `only_new` and `until: seen` have to get right for them."""

import pytest

from newsrooms import Blog, Portal
from pagemodel.store.incremental.delivered import LATER_TRIES


def addresses(newsroom, stories):
    return sorted(map(newsroom.address, stories))


@pytest.fixture
def blog(robot):
    """One paged list, read once."""
    with Blog(stories=0) as blog:
        blog.pinned, blog.per_page = 0, 2
        blog.publish(8, "world")
        robot.ship("paged", blog)
        robot.file.write_text("\n".join(line for line in robot.file.read_text().split("\n") if "/category/" not in line)
                              .replace("input:\n", f"input: [{blog.origin}/category/world/]\n"))  # fmt: skip
        assert len(robot.run()) == 8
        blog.site.visits.clear()
        yield blog


def publish_before(blog, path, count):
    def once(visit):
        if visit.path == path:
            blog.before_a_page = lambda _: None
            blog.publish(count, "world")

    blog.before_a_page = once


@pytest.mark.parametrize(("pattern", "form"), [("sections", Blog), ("paged", Portal)])
def test_a_short_soak(robot, pattern, form):
    with form(stories=6) as newsroom:
        robot.ship(pattern, newsroom)
        assert robot.soak(newsroom, pattern, runs=5, seed=4).red


def test_a_list_that_grows_by_a_whole_page_while_it_is_walked(robot, blog):
    blog.link = lambda story, _: blog.address(story)
    blog.publish(6, "world")
    publish_before(blog, "/category/world/page/2/", 2)
    robot.run()
    robot.run()
    robot.check_delivered_once(blog)


def test_a_first_page_that_came_by_another_list_hides_nothing(robot, blog):
    blog.publish(6, "world")
    text = robot.file.read_text()
    robot.file.write_text(text.replace("max_pages: 20}\n  - follow", "max_pages: 1}\n  - follow"))
    assert len(robot.run("--input", blog.url)) == 2
    robot.file.write_text(text)
    assert len(robot.run()) == 4


def test_tracking_parameters_and_a_box_of_the_latest_do_not_prolong_the_walk(robot, blog):
    assert robot.run() == []
    assert [visit.path for visit in blog.site.visits] == ["/robots.txt", "/category/world/"]
    [latest] = blog.publish(1, "world")
    blog.banner = f'<aside><a href="{blog.address(latest)}">Latest</a></aside>'
    assert robot.run() == [blog.address(latest)]
    assert not blog.site.asked("/category/world/page/4")


def test_a_story_is_opened_once_in_a_run_and_delivered_once_under_any_url(robot):
    with Portal(stories=5) as portal:
        robot.ship("sections", portal)
        robot.file.write_text(robot.file.read_text().replace("1000/s", "1000/s, concurrency: 1"))
        robot.run("--input", portal.url, "--input", portal.origin + portal.tag_path)
        assert len(portal.site.asked("/story")) == 5
        assert robot.run() == []
        assert len(portal.site.asked("/story")) == 6  # only its page can tell that `&in=` is the same story
        robot.check_delivered_once(portal)


def test_a_story_that_was_given_up_is_found_in_its_list_again(robot, blog):
    [broken] = blog.publish(1, "world")
    blog.fault_of = lambda visit: 500 if blog.story_at(visit) is broken else None
    blog.publish(4, "world")
    for _ in range(1 + LATER_TRIES):
        robot.run(status=1)
    blog.fault_of = lambda _: None
    assert robot.run() == [blog.address(broken)]


def test_more_news_than_max_pages_holds_is_said(robot, blog):
    robot.file.write_text(robot.file.read_text().replace("max_pages: 20", "max_pages: 2"))
    blog.publish(5, "world")
    assert len(robot.run()) == 4
    assert "older ones may be missed" in robot.last.err


@pytest.mark.parametrize(
    "listing",
    [
        "- crawl: {include: ['/20'], only_new: true}",
        "- each: h2 a\n- extract: {link: {attr: href}}\n- goto: {url: '${link}', only_new: true}",
    ],
)
def test_until_seen_stops_whichever_step_opens_the_links(robot, listing):
    with Blog(stories=7) as blog:
        blog.link = lambda story, _: blog.address(story)
        robot.file.write_text(
            "engine: http\nsite: {rate: 1000/s}\nkey: url\nsteps:\n"
            f"- goto: {blog.url}\n- paginate: {{next: a.next, until: seen}}\n{listing}\n- article:\n"
        )
        assert robot.run() == addresses(blog, blog.stories)
        assert robot.run() == []
        assert len(blog.site.asked("/page/2")) == 1


def test_follow_names_its_patterns_where_they_leave_no_link(crawl, serve):
    site = serve({"/": '<a href="/a/1">one</a> <a href="/a/2">two</a> <a href="/b/3">three</a>', "/a/*": "<p>text"})
    model = "steps:\n- goto: ${input}\n- follow: {css: a, include: %s, exclude: 2$}\n- extract: {url: {get: url}}"
    assert crawl(model % "/a/", site, engine="http").column("url") == [f"{site.url}a/1"]
    assert "that `include` and `exclude` allow" in crawl(model % "/c/", site, engine="http").cause
