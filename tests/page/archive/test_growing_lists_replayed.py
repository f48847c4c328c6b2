"""A long growing list is archived by its changes."""

import gzip
from contextlib import nullcontext

import pytest

from pagemodel.crawl.lists import batches
from pagemodel.page.browser._loader import Loader
from sites import as_json, html

SCRIPT = """
let page = 0, busy = false;
async function grow() {
    if (busy || page == BATCHES) return;
    busy = true;
    const rows = await (await fetch(`/rows/${page++}`)).json();
    const row = ({n}) => `<li style="height: 4px; overflow: hidden"><a href="/${n}"><b>${n}</b></a><i></i><i></i></li>`;
    q('ul').insertAdjacentHTML('beforeend', rows.map(row).join(''));
    busy = false;
}
const isNearEnd = () => scrollY + innerHeight > document.body.scrollHeight - 300;
onscroll = () => isNearEnd() && grow();
(async () => { do await grow(); while (isNearEnd()); })();
"""
ITEMS = "steps: [goto: '${input}', paginate: {scroll: page}, each: li, extract: {n: {css: b, type: int}}]"
ANSWERS = "steps: [goto: '${input}', paginate: {scroll: page}, response: /rows/, each: {json: '$[*]'}, extract: {n: {json: $.n}}]"


def list_of(serve, batch_count):
    page = html("<div style='height: 20px'></div><ul></ul>", SCRIPT.replace("BATCHES", str(batch_count)))
    return serve({"/": page, "/rows/*": lambda visit: as_json([{"n": visit.number * 100 + n} for n in range(100)])})


def test_each_item_is_archived_a_few_times_and_replayed_once(serve, recording):
    records = recording.record(ITEMS, list_of(serve, 8))
    assert records == [{"n": n} for n in range(800)]
    assert recording.replay() == (records, [])
    written = gzip.decompress(recording.file.read_bytes())
    assert written.count(b'"/650"') == 2, "once as a change, and once in the last rendering"


def test_a_list_without_paginate_is_replayed_as_it_was_read(serve, recording):
    site = list_of(serve, 8)
    records = recording.record(ITEMS.replace("paginate: {scroll: page}, ", ""), site)
    assert len(site.asked("/rows/")) * 100 > len(records), "the run has tried the list's end"
    assert recording.replay() == (records, [])


@pytest.mark.long
def test_the_answers_of_a_growing_list_are_archived_once(serve, recording):
    records = recording.record(ANSWERS, list_of(serve, 8))
    assert records == [{"n": n} for n in range(800)]
    assert recording.replay() == (records, [])
    assert gzip.decompress(recording.file.read_bytes()).count(b'{"n":650}') == 1


@pytest.mark.long
def test_an_archive_with_whole_states_and_the_places_of_all_items_is_replayed(serve, recording, monkeypatch):
    with monkeypatch.context() as version_1:
        version_1.setattr(Loader, "growing", lambda _: nullcontext())
        version_1.setattr(batches, "_LONG_LIST", 10_000)
        records = recording.record(ITEMS, list_of(serve, 6))
    assert len(records) == 600
    assert recording.replay() == (records, [])
