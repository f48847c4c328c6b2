from gazette import page_of, story
from pagemodel.runs.work import Work


def test_the_articles_of_an_interrupted_run_are_written_without_furniture(pagemodel, serve, monkeypatch):
    stories = {f"/2026/03/story-{number}": story(number) for number in range(5)}
    front = "".join(f'<a href="{path}">Story</a>' for path in stories)
    site = serve({"/": front} | {path: page_of(own) for path, own in stories.items()})
    do = Work.do

    def interrupted_at_last(work, cancelled):
        do(work, cancelled)
        raise KeyboardInterrupt

    monkeypatch.setattr(Work, "do", interrupted_at_last)
    done = pagemodel("run", pagemodel.model(f"steps: [goto: '{site.url}', follow: a, article: ]"), "--save")
    assert done.column("text", status=1) == [own.text for own in stories.values()]
    assert "nothing is published" in done.err
