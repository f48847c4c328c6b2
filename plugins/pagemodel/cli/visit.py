"""What one run starts from."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from pagemodel.crawl.plan import Input
from pagemodel.crawl.secrets import SecretSource, stand_in

if TYPE_CHECKING:
    from pagemodel.page.archive.replay import Replay


class Visit(NamedTuple):
    inputs: Sequence[Input]
    own_inputs: bool  # whether they are the model's
    day: date
    replay: "Replay | None" = None  # where an archive stands in for the site
    secrets: SecretSource = stand_in  # of that replay
