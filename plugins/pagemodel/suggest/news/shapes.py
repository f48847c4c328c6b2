"""Groups URLs by their shape, and spells the shapes of articles as regular expressions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

_NUMBER, _ANY, _SLUG, _WORD = "<number>", "<any>", "<slug>", "<word>"
_SEGMENT = "[^/?#]+"
_START, _END = "^https?://[^/]+", "/?([?#]|$)"
# Folders that hold lists of articles or people, in the languages that most sites use for them.
_LISTS = (
    "tags?|topics?|authors?|category|categories|section|search|page|profiles?|people|contributors?|staff|users?|"
    "themen|thema|schlagwort|autor|autoren|autores|autore|autori|auteurs?|kategorie|categorie|categoria|rubrik|rubrique|"
    "temas?|etiquetas?|sujets?|stitek|seite|pagina|strana"
)
_LIST_FOLDER = re.compile(rf"(?i)/({_LISTS})(/|\.php)")
_DATED_LIST = r"/(19|20)\d\d(/\d\d?){0,2}/?$"
_ENDING = re.compile(r"(/(index|story|article|default))?\.(s?html?|php|aspx?|jsp|cfm|cms|ece|stm)$")
_PAGING = re.compile(r"(?i)page|paged|offset|start|from|skip|seite|strana|pagina|replytocom|share")


class Shape(NamedTuple):
    folders: tuple[str, ...]  # each as it is spelled, or its kind
    name: str  # the kind of the last segment; with a `key`, the segment itself
    ending: str = ""
    key: str = ""  # the query parameter that names the page
    settings: tuple[tuple[str, str], ...] = ()  # such as view=article

    @property
    def outline(self) -> "Shape":
        """What stays when the section's name changes."""
        if self.key:
            return self
        folders = [folder if folder in (_NUMBER, _ANY) else _WORD for folder in self.folders]
        runs = [kind for n, kind in enumerate(folders) if kind != _WORD or folders[n - 1 : n] != [_WORD]]
        return Shape(tuple(runs), _NUMBER if self.name == _NUMBER else _SLUG, self.ending)

    @property
    def is_telling(self) -> bool:
        """A word or two, as in /world/europe, is what sections are called too."""
        return bool(self.key) or self.name != _WORD or _NUMBER in self.folders


def is_list_url(url: str) -> bool:
    parts = urlsplit(url)
    dated = re.search(r"/(19|20)\d\d(/\d\d?){1,2}/?$", parts.path)
    # /category/world/2026/some-story is a story all the same.
    folder = (found := _LIST_FOLDER.search(parts.path)) and len(parts.path[found.end() :].strip("/").split("/")) < 2
    return bool(dated or folder or re.search(r"/page/\d+/?$", parts.path))


def names_a_story(url: str) -> bool:
    """Menus show stories too, and those have a date, an id or half a sentence in their URL."""
    return bool(re.search(r"/(19|20)\d\d/\w+/.+-|\d{6}|([^/-]+-){5}", urlsplit(url).path))


def _kind(segment: str) -> str:
    if segment.isdecimal():
        return _NUMBER
    text = unquote(segment)
    wordy = len(re.findall(r"[-_+,]+", text)) >= 2 or len(re.findall(r"[\u0e00-\u9fff]", text)) >= 6
    return _SLUG if wordy or len(re.findall(r"\d", text)) >= 3 or re.search(r"\d[a-zA-Z]+\d", text) else _WORD


def _folder(segment: str, before: str) -> str:
    kind = _kind(segment)
    if kind == _WORD and re.fullmatch(r"(19|20)\d\d", before) and len(segment) == 3:
        return _ANY  # a month's name
    return {_NUMBER: _NUMBER, _SLUG: _ANY}.get(kind, segment)


def shape_of(url: str) -> Shape:
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    ending = found[0] if (found := _ENDING.search(path)) else ""
    *folders, last = path.removesuffix(ending).split("/")[1:] or [""]
    query = [(key, value) for key, value in parse_qsl(parts.query) if not _PAGING.fullmatch(key)]
    naming = [key for key, value in query if _kind(value) != _WORD]
    if naming and _kind(last) == _WORD:
        key = min(naming, key=lambda key: not re.fullmatch(r"(?i)id|p|(article|story|news)_?id", key))
        settings = tuple(sorted(pair for pair in query if pair[0] in ("view", "action", "option", "type", "mod")))
        return Shape((), path, key=key, settings=settings)
    kinds = tuple(_folder(folder, before) for before, folder in zip(["", *folders], folders, strict=False))
    return Shape(kinds, _kind(last), ending)


def _literal(text: str) -> str:
    return re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text)


def patterns(articles: Iterable[str], sections: Collection[str] = ()) -> list[str]:
    """A folder that differs between articles, or is the name of a section, may be any."""
    groups: defaultdict[Shape, list[str]] = defaultdict(list)
    for url in articles:
        groups[shape_of(url).outline].append(url)
    names = {urlsplit(url).path.rstrip("/").rpartition("/")[2].partition(".")[0] for url in sections}
    return list(dict.fromkeys(_spelled(outline, urls, names) for outline, urls in groups.items()))


def _spelled(outline: Shape, urls: list[str], sections: set[str]) -> str:
    if outline.key:
        settings = "".join(f"(?=.*{_literal(key)}={_literal(value)})" for key, value in outline.settings)
        return rf"{_START}{_literal(outline.name)}/?\?{settings}(.*&)?{_literal(outline.key)}=[^&]"
    runs = zip(*(_runs(shape_of(url).folders) for url in urls), strict=True)
    folders = "".join(_spelled_folders(set(run), sections) for run in runs)
    lasts = [urlsplit(url).path.rstrip("/").removesuffix(outline.ending).rpartition("/")[2] for url in urls]
    numbered = len(lasts) >= 8 and all(re.search(r"\d{4}", last) for last in lasts)
    name = r"\d+" if outline.name == _NUMBER else r"[^/?#]*\d[^/?#]*" if numbered else _SEGMENT
    return f"{_START}{folders}/{name}{_literal(outline.ending)}{_END}"


def _runs(folders: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Named folders that follow each other count as one, since sections have subsections."""
    runs: list[tuple[str, ...]] = []
    for folder in folders:
        if runs and not {folder, runs[-1][-1]} & {_NUMBER, _ANY}:
            runs[-1] += (folder,)
        else:
            runs.append((folder,))
    return runs


def _spelled_folders(spellings: set[tuple[str, ...]], sections: set[str]) -> str:
    if spellings <= {(_NUMBER,), (_ANY,)}:
        return r"/\d+" if spellings == {(_NUMBER,)} else f"/{_SEGMENT}"
    places = [set(names) for names in zip(*spellings, strict=False)]
    free = [len(names) > 1 or bool(names & sections) for names in places]
    if len({len(spelling) for spelling in spellings}) > 1:
        fixed = "" if free[0] else f"/{_literal(min(places[0]))}"
        return f"{fixed}(/{_SEGMENT}){'*' if fixed else '+'}"
    return "".join(f"/{_SEGMENT if any_ else _literal(min(names))}" for names, any_ in zip(places, free, strict=True))


def exclusions(
    include: list[str], articles: Collection[str], others: Iterable[str], list_folders: Collection[str] = ()
) -> list[str]:
    """For the pages that fit `include` and are no articles: lists by their folder, and the others one by one."""
    folders, pages, found = set(), set(), []
    fitting = [url for url in others if matches(include, url)]
    if any(_SEGMENT in pattern.removesuffix(_END).removesuffix(_SEGMENT) for pattern in include):
        usual = [name for name in ("tag", "tags", "topic", "author", "category", "page") if _none_in(articles, name)]
        folders.update(usual)
    for url in fitting:
        parts = urlsplit(url)
        path = parts.path.rstrip("/")
        if re.search(_DATED_LIST, url) and not any(re.search(_DATED_LIST, article) for article in articles):
            found.append(_DATED_LIST)
        elif (folder := _LIST_FOLDER.search(path)) and folder[2] == "/" and _none_in(articles, folder[1]):
            folders.add(folder[1])
        elif (first := path[1:].partition("/")[0]) in list_folders:
            folders.add(_literal(first))
        else:
            pages.add(_literal(path[1:] + f"?{parts.query}" * bool(shape_of(url).key)))
    found += [f"/({'|'.join(sorted(folders))})/"] * bool(folders)
    found += [f"{_START}/({'|'.join(sorted(pages))}){_END}"] * bool(pages)
    return list(dict.fromkeys(found))


def _none_in(articles: Collection[str], folder: str) -> bool:
    return not any(f"/{folder}/" in url for url in articles)


def matches(expressions: Iterable[str], url: str) -> bool:
    return any(re.search(expression, url) for expression in expressions)
