"""How the time of `blocks` grows with a page: python benchmarks/blocks.py"""

import asyncio
import time

from pagemodel.content.blocks._offline import offline_browser
from pagemodel.content.blocks.classifier import load_classifier
from pagemodel.content.blocks.clusters import split
from pagemodel.content.blocks.features import features_of
from pagemodel.content.blocks.layout import Layout
from pagemodel.content.blocks.outline import Outline
from pagemodel.page import WebDriver
from pagemodel.stack.driver import local_capabilities, local_driver

STORY = (
    "<article><h2>Story {0}</h2><p>The bridge opens again on day {0}, after a repair that took a year.</p></article>"
)


async def main(webdriver: WebDriver) -> None:
    classifier = load_classifier()
    async with offline_browser(webdriver) as render:
        for stories in (1_000, 4_000, 16_000):
            began = time.perf_counter()
            report = await render("".join(map(STORY.format, range(stories))))
            rendered, cpu = time.perf_counter() - began, time.process_time()
            outline = Outline(Layout.of(report))
            scores = classifier.scores(features_of(outline, split(outline)))
            print(f"{len(scores):,} blocks: browser {rendered:.1f} s, Python {time.process_time() - cpu:.1f} CPU s")


if __name__ == "__main__":
    with local_driver() as url:
        asyncio.run(main(WebDriver(url, local_capabilities())))
