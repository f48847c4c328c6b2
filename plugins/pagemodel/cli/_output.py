"""Where a run's records go: to standard output, or to a file."""

from pathlib import Path

from pagemodel.api.failures import failures_folder
from pagemodel.cli._report import say, write_output
from pagemodel.errors import UsageError
from pagemodel.model.usage import record_fields
from pagemodel.runs.run import Run


class Output:
    """The records of one run on their way out.

    A file's old records give way to none only for a run that has succeeded.
    """

    def __init__(self, run: Run, file: Path | None, *, wanted: bool) -> None:
        self._run = run
        self._file = file
        self._is_due = wanted
        self.has_failed = False

    def write_found(self) -> None:
        """Before the run is judged."""
        would_empty_file = self._file is not None and self._file.exists() and not self._run.has_records()
        if self._is_due and not would_empty_file:
            self._write()

    def finish(self, *, succeeded: bool) -> None:
        if self._is_due and succeeded:
            self._write()
        elif self._is_due:
            say(f"{self._file} is left as it was, since the run has no records")

    def _write(self) -> None:
        self._is_due = False
        try:
            self._write_to(self._file)
        except UsageError as error:
            self._write_elsewhere(str(error))
        except OSError as error:
            if self._file is None:
                raise  # nobody has the records, so a saved run waits to be resumed
            self._write_elsewhere(f"{self._file} was not written: {error.strerror}")

    def _write_elsewhere(self, problem: str) -> None:
        """A file that cannot take the records must not cost the crawl."""
        self.has_failed = True
        say(problem)
        spare = failures_folder(self._run.id) / "records.jsonl"
        try:
            spare.parent.mkdir(parents=True, exist_ok=True)
            self._write_to(spare)
        except (UsageError, OSError) as error:
            say(f"nor could {spare} be written: {error}")
        else:
            say(f"the records are in {spare}")

    def _write_to(self, file: Path | None) -> None:
        write_output(self._run.records(), file, list(record_fields(self._run.plan.model)))
