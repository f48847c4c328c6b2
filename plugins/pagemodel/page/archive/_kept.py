"""The states of a growing list in an archive: each change is written once, and a state names how many it has had."""

from collections.abc import Sequence
from typing import Any

from pagemodel.page.archive.keys import Keys
from pagemodel.page.archive.recorder import Recorder
from pagemodel.page.archive.replay import Replay
from pagemodel.page.errors import NotArchived
from pagemodel.page.fetched import Fetched, as_json
from pagemodel.page.kept import KeptSnapshot, KeptView
from pagemodel.page.kept_tree import Report


def _key(keys: Keys, snapshot: str, number: int) -> str:
    return keys.of("update", snapshot, str(number))


def _without_addresses(report: Report) -> Report:
    """An archive does not hold a page's own requests."""
    changes = [change | {"data": []} for change in report["changes"]]
    return report | {"changes": changes, "conduct": report["conduct"] | {"scripts": []}}


class UpdateWriter:
    """Writes the updates of one kept snapshot."""

    def __init__(self, recorder: Recorder, snapshot: KeptSnapshot) -> None:
        self._recorder = recorder
        self.snapshot = snapshot
        self._count = 0  # of those that are written
        self._fetched: Sequence[Fetched] = ()

    def write_up_to(self, view: KeptView) -> dict[str, Any]:
        """Gives what names the view's state."""
        for number in range(self._count, view.update_count):
            content: dict[str, Any] = {"update": list(map(_without_addresses, self.snapshot.updates[number]))}
            if view.document.fetched is not None:
                content["fetched"] = self._news_in(view.document.fetched)
            self._recorder.answer([_key(self._recorder.keys, self.snapshot.id, number)], view.url, content)
        self._count = view.update_count
        return {"snapshot": self.snapshot.id, "updates": view.update_count}

    def _news_in(self, fetched: Sequence[Fetched]) -> dict[str, Any]:
        same = 0
        for before, now in zip(self._fetched, fetched, strict=False):
            if before is not now:
                break
            same += 1
        self._fetched = fetched
        return {"same": same, "new": as_json(fetched)[same:]}


class UpdateReader:
    """Brings a kept snapshot to the states that a replay asks for."""

    def __init__(self, replay: Replay, keys: Keys) -> None:
        self._replay = replay
        self._keys = keys
        self._name = ""  # of the recorded snapshot that is being followed
        self._snapshot = KeptSnapshot()

    def snapshot_at(self, state: dict[str, Any], url: str) -> KeptSnapshot:
        if state["snapshot"] != self._name or state["updates"] <= len(self._snapshot.updates):
            self._name = state["snapshot"]
            self._snapshot = KeptSnapshot()
        for number in range(len(self._snapshot.updates), state["updates"]):
            if (found := self._replay.best([_key(self._keys, self._name, number)], url)) is None:
                raise NotArchived("the archive lacks an earlier state of this page", url)
            self._take(self._replay.answer(found))
        return self._snapshot

    def _take(self, content: dict[str, Any]) -> None:
        earlier: Sequence[Fetched] = ()
        if self._snapshot.updates:
            earlier = self._snapshot.document.fetched or ()
        document = self._snapshot.apply(content["update"])
        if fetched := content.get("fetched"):
            document.fetched = [*earlier[: fetched["same"]], *map(Fetched.from_json, fetched["new"])]
