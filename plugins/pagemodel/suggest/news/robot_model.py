"""Writes what a survey found as a model, with comments."""

from typing import Any

from pagemodel.model.yaml_writer import on_one_line
from pagemodel.suggest.news.feeds import Source
from pagemodel.suggest.news.survey import Findings, Section

MAX_PAGES = 10
_NEW = {"only_new": True, "dead": "skip"}
_COMMENTS = {
    "feed": "The feed has the newest stories, whichever section they are in.",
    "news sitemap": "The news sitemap has the stories of the last days.",
    "sitemap": "The sitemap. Where it has dates, they keep the robot out of the archive.",
}


def model_text(found: Findings) -> str:
    ways = [*(_source(source) for source in found.sources), *_lists(found)]
    lines = [
        "# A news robot. Each saved run reads the articles that no earlier one has.",
        f"description: {on_one_line(_plain(f'New articles from {found.home.title or found.home.url}')[:200])}",
        "schedule: 30m",
        "key: [url] # the canonical address, so a story under several URLs is one record",
        *([f"dismiss: {on_one_line([found.dismiss])} # the consent banner"] if found.dismiss else []),
        "steps:",
        "  - fork:",
    ]
    patterns = {"include": found.include, "exclude": found.exclude}
    for comment, steps in ways:
        lines.append(f"      # {comment}")
        for number, step in enumerate(steps):
            first, *rest = _step(step, patterns)
            lines += [f"      {' ' if number else '-'} - {first}", *(f"          {line}" for line in rest)]
    return "\n".join([*lines, "  - article: # url, title, text, published, author and language", ""])


def _plain(text: str) -> str:
    """The site's text must not be taken for a variable."""
    return text.replace("${", "$ {")


def _url(url: str) -> str:
    return url.replace("${", "$%7B")


def _step(step: dict[str, Any], patterns: dict[str, list[str]]) -> list[str]:
    [(command, given)] = step.items()
    if command == "values":
        return ["values:", "  as: section", "  of:", *(f"    - {on_one_line(url)}" for url in given)]
    if command != "follow articles":
        return [f"{command}: {on_one_line(given)}"]
    lines = ["follow:", *(f"  {key}: {on_one_line(value)}" for key, value in (given | _NEW).items())]
    for key, comment in (("include", "the URLs of articles"), ("exclude", "pages whose URLs only look like them")):
        if patterns[key]:
            lines += [f"  {key}: # {comment}", *(f"    - {on_one_line(pattern)}" for pattern in patterns[key])]
    return lines


def _source(source: Source) -> tuple[str, list[dict[str, Any]]]:
    *indexes, entries = (locator | {"optional": True} for locator in source.locators)
    last = {"follow": source.locators[-1] | _NEW} if source.kind == "feed" else {"follow articles": entries}
    return _COMMENTS[source.kind], [{"goto": _url(source.url)}, *({"follow": index} for index in indexes), last]


def _lists(found: Findings) -> list[tuple[str, list[dict[str, Any]]]]:
    """One way for all the lists that are paged alike."""
    ways = []
    # Many sites have no /page/1, so those lists' own URLs are read too.
    firsts = [Section(url, None) for url, pager in found.sections if pager and pager.get("start") == 2]
    sections = [*firsts, *found.sections]
    pagers = [section.pager for section in sections]
    for pager in (pager for n, pager in enumerate(pagers) if pager not in pagers[:n]):
        urls = [_url(section.url) for section in sections if section.pager == pager]
        start = urls[0] if len(urls) == 1 else "${section}"
        steps: list[dict[str, Any]] = [{"values": urls}] * (len(urls) > 1)
        if pager is None or "url" not in pager:
            steps.append({"goto": start})
        if pager is None:
            comment = "Lists of which one page is read."
        else:
            comment = (
                "Lists, each read until a page has nothing new. `max_pages` keeps the first run out of the archive."
            )
            keys = pager | ({"url": start + pager["url"]} if "url" in pager else {})
            steps.append({"paginate": keys | {"until": "seen", "max_pages": MAX_PAGES}})
        ways.append((comment, [*steps, {"follow articles": {"css": "a[href]"}}]))
    return ways
