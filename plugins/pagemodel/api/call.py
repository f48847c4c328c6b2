"""What a user asks of this machine, and what one run of it starts from."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from pagemodel.api.local import LocalSources
from pagemodel.crawl.plan import Input
from pagemodel.crawl.secrets import Secrets, SecretSource, from_environment
from pagemodel.crawl.strategy import Strategy
from pagemodel.model import Model
from pagemodel.runs.inputs import read_inputs
from pagemodel.runs.plan import day_of

if TYPE_CHECKING:
    from pagemodel.page.archive.replay import Replay


@dataclass(frozen=True, kw_only=True)
class Call:
    """The arguments of `pagemodel.run`, or of `pagemodel run`. Each that is None is the model's own."""

    model: Model
    inputs: list[Input] | None = None
    engine: str | None = None
    limit: int | None = None
    day: date | None = None
    strategy: Strategy | None = None
    save: bool = False

    def read_inputs(self, stack: ExitStack) -> list[Input]:
        return self.inputs or read_inputs(self.model, LocalSources(self.model, stack))


@dataclass(frozen=True, kw_only=True)
class Visit:
    """One visit to the site, which is one run: now, or as an archive holds it."""

    inputs: Sequence[Input]
    own_inputs: bool  # whether they are the model's
    day: date
    replay: "Replay | None" = None  # where an archive stands in for the site
    moment: datetime | None = None  # that its records belong to, if not now
    secrets: SecretSource = from_environment


def live_visit(call: Call, stack: ExitStack) -> Visit:
    Secrets(call.model, from_environment)  # a missing one is told before the inputs are read
    inputs = call.read_inputs(stack)
    if call.day is None:
        return Visit(inputs=inputs, own_inputs=not call.inputs, day=day_of(call.model))
    end_of_day = datetime.combine(call.day, time(23, 59, 59), ZoneInfo(call.model.timezone))
    return Visit(inputs=inputs, own_inputs=not call.inputs, day=call.day, moment=end_of_day)
