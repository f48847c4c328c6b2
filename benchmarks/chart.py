"""Draws the comparison. Usage: chart.py FILE RESULTS_BY_SITE_AND_ENTRANT_AS_JSON"""

import json
import sys

import matplotlib.pyplot as plt
from entrants import is_ours

NAMES = {
    "pagemodel-http": "pagemodel, engine: http",
    "pagemodel-faster": "pagemodel, by the page's API",
    "aiohttp": "aiohttp by hand",
    "crawlee": "Crawlee",
    "playwright": "Playwright by hand",
    "scrapy": "Scrapy",
}


def draw_bars(panel, values, spelling):
    names = [NAMES.get(entrant, entrant) for entrant in values]
    colours = ["#1f6feb" if is_ours(entrant) else "#9aa4b1" for entrant in values]
    panel.bar_label(panel.barh(names, values.values(), color=colours), fmt=spelling, padding=3)
    panel.invert_yaxis()
    panel.margins(x=0.2)
    panel.set_xticks([])
    panel.spines[["top", "right", "bottom"]].set_visible(False)


sites = json.loads(sys.argv[2])
bar_counts = [len(results) for results in sites.values()]
figure, rows = plt.subplots(
    len(sites),
    2,
    figsize=(9, 0.27 * sum(bar_counts) + 0.4 * len(sites)),
    height_ratios=bar_counts,
    width_ratios=(3, 1),
    layout="constrained",
    squeeze=False,
)
for (speed, memory), (title, results) in zip(rows, sites.items(), strict=True):
    draw_bars(speed, {entrant: result["records"] / result["seconds"] for entrant, result in results.items()}, "%.1f")
    speed.set_title(f"{title}: records a second", loc="left", fontsize=10, fontweight="bold")
    draw_bars(memory, {entrant: result["megabytes"] for entrant, result in results.items()}, "%.0f")
    memory.set_title("Peak memory, MB", loc="left", fontsize=10)
    memory.set_yticks([])
    memory.sharex(rows[0][1])
figure.savefig(sys.argv[1], dpi=110)
