"""The DAG that loads archives into a corpus, with a mapped task for each file or batch of files."""

import logging
from contextlib import ExitStack
from typing import Any

from airflow.sdk import DAG, BaseOperator, Context, Param
from airflow.sdk.exceptions import AirflowFailException

from pagemodel.errors import UsageError

CORPUS_DAG_ID = "pagemodel-corpus-load"  # the id of a model has a dot after `pagemodel`

log = logging.getLogger(__name__)


def corpus_dag() -> DAG:
    params: Any = {
        "name": Param("corpus", type="string", description="The corpus to make or add to"),
        "sources": Param([], type="array", description="Runs, models, archives or *.paths.gz lists, one on each line"),
    }
    description = "Loads web archives into a corpus"
    with DAG(CORPUS_DAG_ID, description=description, params=params, default_args={"retries": 2}) as dag:
        LoadFilesOperator.partial(task_id="load").expand(batch=ListFilesOperator(task_id="list").output)
    return dag


class ListFilesOperator(BaseOperator):
    def execute(self, context: Context) -> list[list[str]]:
        from airflow.configuration import conf

        from pagemodel.corpus.corpus import Corpus
        from pagemodel.corpus.sources import file_sources, may_name_a_crawl

        files: list[str] = []
        try:
            Corpus(context["params"]["name"])
            for text in filter(None, (str(source).strip() for source in context["params"]["sources"])):
                is_crawl = may_name_a_crawl(text)
                files += [text] if is_crawl else [file.location for file in file_sources(text, confined=True)]
        except UsageError as error:
            raise AirflowFailException(str(error)) from None
        if not (files := list(dict.fromkeys(files))):
            raise AirflowFailException("Give `sources`: runs, models, archives or *.paths.gz lists.")
        tasks = min(len(files), conf.getint("core", "max_map_length", fallback=1024))
        return [files[first::tasks] for first in range(tasks)]


class LoadFilesOperator(BaseOperator):
    def __init__(self, *, batch: list[str], **options: Any) -> None:
        super().__init__(**options)
        self.batch = batch

    def execute(self, context: Context) -> str:
        from pagemodel.corpus.loader import Outcome, load_file, summary
        from pagemodel.corpus.sources import crawl_sources, may_name_a_crawl, source_at
        from pagemodel_operator._connections import open_records

        outcomes: list[Outcome] = []
        for text in self.batch:
            with ExitStack() as stack:
                try:
                    # Confined once more, as a user may edit an XCom.
                    is_crawl = may_name_a_crawl(text)
                    files = crawl_sources(text, open_records, stack) if is_crawl else [source_at(text, confined=True)]
                    outcomes += [load_file(context["params"]["name"], file) for file in files]
                except UsageError as error:
                    outcomes.append(Outcome(text, failure=str(error)))
        for trouble in (trouble for outcome in outcomes for trouble in outcome.troubles()):
            log.error("%s", trouble)
        if any(outcome.failure for outcome in outcomes):
            raise UsageError(summary(outcomes))  # a further try reads only the files that are missing
        if any(outcome.tally.damaged for outcome in outcomes):
            raise AirflowFailException(summary(outcomes))
        return summary(outcomes)
