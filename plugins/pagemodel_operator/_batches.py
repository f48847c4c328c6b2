"""A stage's batches as XCom carries them. Cookies and variables stay in the ledger, encrypted."""

import json
import logging
from typing import Any

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.secrets import Secrets
from pagemodel.store.ledger.stages import Batch, sealed_branches
from pagemodel_operator._run import Run
from pagemodel_operator._trust import masked_secrets

MOST_BRANCHES = 100  # a larger batch goes by reference alone
MOST_BYTES = 32_000
_LONGEST_CHOICE = 90

log = logging.getLogger("pagemodel")


def batches(run: Run, stage: int) -> list[dict[str, Any]]:
    secrets, dealt = masked_secrets(run.plan.model), run.deal(stage)
    log.info("Run %s: %d branches in %d tasks", run.plan.run, sum(batch.size for batch in dealt), len(dealt))
    return [_as_json(run, batch, secrets) for batch in dealt]


def _as_json(run: Run, batch: Batch, secrets: Secrets) -> dict[str, Any]:
    reference = {"run": run.plan.run, "task": batch.task, "label": label_of(batch), "size": batch.size}
    if batch.size > MOST_BRANCHES:
        return reference
    payloads = sealed_branches(run.database, run.plan.run, batch.task)
    states = [_state(run.ledger.unseal(payload), secrets) for payload in payloads]
    return reference | ({"branches": states} if len(json.dumps(states)) <= MOST_BYTES else {})


def _state(branch: Branch, secrets: Secrets) -> dict[str, Any]:
    anchor = branch.link or (branch.route and branch.route.url)
    return {"id": branch.id, "choices": list(branch.labels), "anchor": anchor and secrets.redact(anchor)}


def label_of(batch: Batch) -> str:
    if batch.first is None or batch.last is None:
        return f"a share of what is found ({batch.task})"
    if batch.size == 1:
        return _end_of(batch.first, 2 * _LONGEST_CHOICE)
    first, last = (_end_of(label.rpartition(" › ")[2], _LONGEST_CHOICE) for label in (batch.first, batch.last))
    return f"{first} … {last} ({batch.size:,})"


def _end_of(label: str, length: int) -> str:
    return label if len(label) <= length else f"…{label[1 - length :]}"
