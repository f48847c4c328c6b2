"""The pages that runs keep for `pagemodel repair`: a few per step, of the last few runs."""

from collections.abc import Iterable

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.branches.outcome import Sample
from pagemodel.store.database import insert_new
from pagemodel.store.kinds import RunStatus
from pagemodel.store.tables import runs, samples

MOST_PER_STEP = 16  # in one run, however many workers it has
GOOD_RUNS = 5
OTHER_RUNS = 2


def write_samples(connection: sa.Connection, run: str, taken: Iterable[Sample]) -> None:
    for sample in taken:
        of_step = sa.select(sa.func.count()).where(samples.c.run == run, samples.c.step == sample.step)
        count = connection.execute(of_step).scalar_one()
        if count < MOST_PER_STEP:
            row = {"run": run, "id": digest(sample), "number": count, **sample._asdict()}
            insert_new(connection, samples, [row])


def read_samples(connection: sa.Connection, run: str) -> list[Sample]:
    query = sa.select(*(samples.c[name] for name in Sample._fields)).where(samples.c.run == run)
    return [Sample(*row) for row in connection.execute(query.order_by(samples.c.step, samples.c.number))]


def forget_old_samples(connection: sa.Connection, model: str) -> None:
    """Keep each step's samples of its last few runs.

    Age is no guide: a site may be broken for months, and a run with nothing new skips steps.
    """
    is_good = runs.c.status == RunStatus.SUCCESS
    rank = sa.func.dense_rank().over(partition_by=(samples.c.step, is_good), order_by=runs.c.started_at.desc())
    runs_kept = sa.case((is_good, GOOD_RUNS), else_=OTHER_RUNS)
    ranked = (
        sa.select(samples.c.run, samples.c.id, (rank > runs_kept).label("old"))
        .join(runs, runs.c.id == samples.c.run)
        .where(runs.c.model == model)
        .subquery()
    )
    old = sa.select(ranked.c.run, ranked.c.id).where(ranked.c.old)
    connection.execute(samples.delete().where(sa.tuple_(samples.c.run, samples.c.id).in_(old)))
