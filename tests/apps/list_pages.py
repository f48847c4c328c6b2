"""The pages that list the catalogue's cases, as far as each case's model tells: Suggest is judged on those."""

from dataclasses import dataclass, field
from itertools import takewhile

import yaml

from apps.cases import Case
from apps.catalogue import only

LISTS = {"paginate", "each", "table"}
WAY = {"goto", "click", "hover", "fill", "select", "press", "wait", "script", "find"}
READING = {*LISTS, "extract", "find", "wait"}


class NoListPage(Exception):
    """Says why a case has nothing for Suggest."""


@dataclass
class ListPage:
    """A page of an app. `way` is the model that leads there, and tells nothing of the list or its pager."""

    case: Case
    way: dict
    expected: list = field(default_factory=list)  # the rows of each case that reads this page


def list_pages(cases):
    """Each page under the name of its first case, and the other cases' names by the reason that they have none."""
    pages = {}
    names = {}
    without = {}
    for name, case in cases.items():
        model = yaml.safe_load(case.model.read_text())
        try:
            way = _way_in(model)
            rows = only(case.expected, *_columns_in(model, case))
        except NoListPage as reason:
            without.setdefault(str(reason), []).append(name)
            continue
        first = names.setdefault(_identity(case, way), name)
        pages.setdefault(first, ListPage(case, way)).expected.append(rows)
    return pages, without


def _command(step):
    return step if isinstance(step, str) else next(iter(step))


def _keys(step):
    """Those beside the command, and those in its value."""
    value = step[_command(step)]
    return step | value if isinstance(value, dict) else step


def _before_the_list(model):
    return list(takewhile(lambda step: _command(step) in WAY, model["steps"]))


def _list_steps(model):
    rest = model["steps"][len(_before_the_list(model)) :]
    return list(takewhile(lambda step: _command(step) in READING, rest))


def _way_in(model):
    listing = _list_steps(model)
    items = next((step for step in listing if _command(step) in ("each", "table")), None)
    if items is None:
        raise NoListPage("reads no items on a list's page")
    if "json" in _keys(items) or items.get("table") == ".":
        raise NoListPage("reads JSON or a file")
    steps = _before_the_list(model)
    pager = _keys(listing[0])
    if "url" in pager:
        steps.append({"goto": pager["url"].replace("${page}", str(pager.get("start", 1)))})
    return {key: model[key] for key in ("setup", "logged_out") if key in model} | {"steps": steps}


def _columns_in(model, case):
    """All that the case expects, but for those that its model reads on the items' own pages."""
    elsewhere = set()
    for step in model["steps"][len(_before_the_list(model)) + len(_list_steps(model)) :]:
        if isinstance(step, dict):
            elsewhere.update(step.get("extract", ()), [_keys(step).get("as")])
    if columns := [column for column in case.expected[0] if column not in elsewhere]:
        return columns
    raise NoListPage("reads only its items' own pages")


def _identity(case, way):
    """What the cases of one page share. A page's number in its address makes it no other."""
    app = case.app
    program = (getattr(app, "func", app), repr(getattr(app, "args", ())), repr(getattr(app, "keywords", {})))
    steps = [step["goto"].partition("?")[0] if "goto" in step else step for step in way["steps"]]
    return program, repr(steps), len(case.expected)
