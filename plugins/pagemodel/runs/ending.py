"""How a run ended, and the first step of every ending: putting its archive away."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pagemodel.errors import UsageError
from pagemodel.runs.run import Run
from pagemodel.store.judging.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class Ending:
    """The verdict on a run's records, with what became of the steps around it."""

    verdict: Verdict
    archive: str | None = None  # the folder that it was moved to
    problems: Sequence[str] = ()  # in the steps around publishing; none of them changes the verdict
    undelivered: Sequence[str] = ()  # those of the problems that are failed deliveries
    remarks: Sequence[str] = ()  # on what was delivered

    @property
    def is_good(self) -> bool:
        return self.verdict.status == "success" and not self.problems


class StoredArchive(NamedTuple):
    """Where a run's archive went, or why it did not."""

    folder: str | None = None
    problems: Sequence[str] = ()


def store_archive(run: Run) -> StoredArchive:
    """Move the archive from the ledger into files. A store that fails must not cost the run its records."""
    if not run.plan.records_archive:
        return StoredArchive()
    from pagemodel.store.ledger.archives import move_archive

    try:
        return StoredArchive(folder=move_archive(run.database, run.plan))
    except UsageError as error:
        reason = str(error)
    except OSError as error:
        reason = error.strerror or type(error).__name__
    except Exception as error:  # each object store has its own, whose text may quote a signed URL
        reason = type(error).__name__
    fate = "stays in Postgres" if run.is_saved else "was not written"
    return StoredArchive(problems=[f"the archive {fate}: {reason}"])
