"""What a model's `setup` takes and gives."""

from dataclasses import dataclass
from typing import Self

from pagemodel.model.definition import Model
from pagemodel.model.usage import names_set_by, references_in, with_prefix


@dataclass(frozen=True, kw_only=True)
class SetupTraits:
    """What follows from a model's `setup` as a whole."""

    values: frozenset[str]  # each NAME that it sets and that the model uses as `${setup.NAME}`
    seeds: tuple[str, ...]  # the secrets that it works out one-time codes from
    secrets: tuple[str, ...]  # all that it may send, the seeds too
    is_per_input: bool
    sends_requests: bool
    needs_browser: bool

    @classmethod
    def of(cls, model: Model) -> Self:
        used = references_in(model.setup)
        own_names = names_set_by(model.setup)
        seeds = [] if "totp" in own_names else with_prefix("totp", used)
        of_site = references_in(model.site.model_copy(update={"proxy": None}))
        sends_requests = any(step.sent_request for step in model.setup)
        does_more = any(not (step.sent_request or step.only_reads) for step in model.setup)
        return cls(
            values=frozenset(own_names & _wanted_values(model)),
            seeds=tuple(seeds),
            secrets=(*with_prefix("secret", used + of_site), *seeds),
            is_per_input=any(name.startswith("input") for name in used),
            sends_requests=sends_requests,
            needs_browser=bool(model.setup) and (does_more or not sends_requests),
        )

    @property
    def is_confidential(self) -> bool:
        """Whether its pages and answers hold tokens or codes, and so stay out of an archive."""
        return bool(self.values or self.seeds or self.sends_requests)


def value_named(reference: str) -> str | None:
    """The NAME of `setup.NAME` or `setup.NAME.member`."""
    root, _, path = reference.partition(".")
    if root != "setup" or not path:
        return None
    return path.partition(".")[0]


def _wanted_values(model: Model) -> set[str]:
    if not model.setup:
        return set()
    used = references_in(model.site)
    if "setup" not in names_set_by(model.steps):  # else it is an ordinary variable there
        used += references_in(model.steps)
    return {name for reference in used if (name := value_named(reference))}
