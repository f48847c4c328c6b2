"""How long a trial waits for what a page lacks."""

import asyncio

from pagemodel.crawl.branches.patience import ShortPatience
from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.plan import Terms
from pagemodel.crawl.secrets import Secrets, from_environment
from pagemodel.model import parse_model
from pagemodel.repair.trial import run_trial
from pagemodel.store.files import FolderFiles
from sites import links

MODEL = """
site: {concurrency: 1, rate: 1000/s}
timeout: 1s
retries: 1
steps: [{goto: "${input}"}, {follow: a}, {extract: {price: .price}}]
"""


def test_a_step_whose_wait_has_ever_helped_goes_on_waiting():
    patience = ShortPatience()
    patience.note_wait(1, helped=False)
    for helped in (True, False):
        patience.note_wait(2, helped=helped)
    assert [patience.lasts_for(step) for step in (1, 2, 3)] == [False, True, True]


def test_a_broken_step_is_waited_for_on_one_page_and_sampled_on_all(serve, webdriver, tmp_path, monkeypatch):
    waited_on = []
    until = Tab.until

    async def noting(tab, *arguments, **options):
        if tab.can_change:
            waited_on.append(tab.url)
        return await until(tab, *arguments, **options)

    monkeypatch.setattr(Tab, "until", noting)
    site = serve({"/": links(f"/item/{n}" for n in range(3)), "/item/*": '<p class="cost">1</p>'})
    model = parse_model(MODEL)
    terms = Terms.from_now(model, "auto", [site.url], Secrets(model, from_environment))
    trial = asyncio.run(run_trial(terms, [site.url], Surroundings(lambda: webdriver, FolderFiles(str(tmp_path))), ()))
    assert waited_on == [f"{site.url}item/0"]
    assert len(trial.failures) == len({sample.url for sample in trial.samples if "item" in sample.url}) == 3
