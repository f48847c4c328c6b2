"""The classifiers in the models folder: lists them, trains one from the labels, and deletes one."""

import io
import pathlib
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Self

from fastapi import APIRouter, HTTPException, Path, Request, Response
from pydantic import BaseModel, Field

from pagemodel.errors import UsageError
from pagemodel.extras import require_extra
from pagemodel.model import steps
from pagemodel.model.usage import all_steps
from pagemodel.store.labels import stored_examples
from pagemodel.studio._access import Database, TheHost, TheUser
from pagemodel.studio._rights import EDITING, SEEING
from pagemodel.studio.host import Host, User
from pagemodel.studio.jobs import Job, JobKind, run_job
from pagemodel.studio.operations.folder import CLASSIFIER_NAME, Folder

TRAINING = JobKind(
    name="training",
    most_at_once=1,
    most_minutes=30,
    busy="Another training is going on, or is still stopping. Try again when it has ended.",
    too_long="Training took more than 30 minutes. `pagemodel train` has no such limit.",
)

router = APIRouter(tags=["Labelling"], dependencies=SEEING)


class Tally(BaseModel):
    """What a classifier made of the blocks of the test sites."""

    kept: int
    rightly_kept: int


class Figures(BaseModel):
    """What a classifier learned from, and how it did on the sites that were set aside."""

    sites: int
    blocks: int
    test_sites: int
    test_blocks: int
    content: int = Field(description="How many of the test blocks are labelled as content.")
    own: Tally
    default: Tally = Field(description="The default classifier's, on the same blocks.")

    @classmethod
    def stored_in(cls, file: pathlib.Path) -> Self | None:
        from pagemodel.content.blocks.scorecard import stored_scorecard

        if (card := stored_scorecard(file)) is None:
            return None
        own = Tally(kept=card.kept, rightly_kept=card.rightly_kept)
        default = Tally(kept=card.kept_by_default, rightly_kept=card.rightly_kept_by_default)
        return cls.model_validate(card._asdict() | {"own": own, "default": default})


class ListedClassifier(BaseModel):
    """A file in `classifiers/`."""

    name: str
    saved_at: datetime
    figures: Figures | None = Field(description="Null unless it was trained in the studio.")
    problem: str | None = Field(description="Why no model can use it.")
    models: list[str] = Field(description="Those that use it.")


class ListedClassifiers(BaseModel):
    """All classifiers of the models folder."""

    classifiers: list[ListedClassifier]
    on_default: list[str] = Field(description="The models that read blocks with the default classifier.")


class NewClassifier(BaseModel):
    """A classifier to train from all the labels."""

    name: str = Field(pattern=CLASSIFIER_NAME)
    replace: bool = Field(False, description="Whether it may take the place of one with that name.")


class Trained(BaseModel):
    """A classifier that has been trained and saved."""

    figures: Figures | None
    outdated_pages: int = Field(description="Left out, as they were opened with another release's features.")


@router.get("/api/classifiers")
def list_classifiers(host: TheHost) -> ListedClassifiers:
    folder = Folder.of(host)
    users = _models_by_classifier(folder)
    listed = [_described(folder, name, users[name]) for name in folder.classifiers()]
    return ListedClassifiers(classifiers=listed, on_default=users[None])


@router.post("/api/classifiers", dependencies=EDITING, response_model=Trained)
async def train_classifier(
    request: Request, asked: NewClassifier, host: TheHost, user: TheUser, database: Database
) -> Response:
    """Trains it as `pagemodel train` does, and saves it in the models folder. This can take minutes."""
    return await run_job(request, database, TRAINING, lambda job: _trained(job, host, user, asked))


@router.delete("/api/classifiers/{classifier}", dependencies=EDITING, status_code=204)
def delete_classifier(classifier: Annotated[str, Path(pattern=CLASSIFIER_NAME)], host: TheHost, user: TheUser) -> None:
    """Answers 409 while a model uses it."""
    folder = Folder.of(host)
    if classifier not in folder.classifiers():
        raise HTTPException(404, f"There is no classifier named {classifier}.")
    if models := _models_by_classifier(folder)[classifier]:
        raise HTTPException(409, f"It is used by {', '.join(models)}. Choose another classifier there first.")
    file = folder.classifier_file(classifier)
    folder.inside(file.parent)
    with folder.changing(file):
        file.unlink()
    user.audit("delete_classifier", None, classifier=classifier)


def _models_by_classifier(folder: Folder) -> defaultdict[str | None, list[str]]:
    """`None` is the default classifier. A model that cannot be loaded uses none."""
    models: defaultdict[str | None, list[str]] = defaultdict(list)
    for name in sorted(folder.files):
        with suppress(UsageError):
            used = {step.classifier for step in all_steps(folder.load(name)) if isinstance(step, steps.Blocks)}
            for classifier in used:
                models[classifier].append(name)
    return models


def _described(folder: Folder, name: str, models: list[str]) -> ListedClassifier:
    from pagemodel.content.blocks.classifier import named_classifier

    file = folder.classifier_file(name)
    saved_at = datetime.fromtimestamp(file.lstat().st_mtime, UTC)
    listed = ListedClassifier(name=name, saved_at=saved_at, figures=None, problem=None, models=models)
    try:
        named_classifier(folder.path, name)
    except UsageError as error:
        listed.problem = folder.without_path(str(error))
    else:
        listed.figures = Figures.stored_in(file)
    return listed


def _trained(job: Job, host: Host, user: User, asked: NewClassifier) -> Trained:
    require_extra("learning", "Training")
    from pagemodel.content.blocks.scorecard import scorecard_of
    from pagemodel.content.blocks.trainer import train

    folder = Folder.of(host)
    file = folder.classifier_file(asked.name)
    if asked.name in folder.classifiers() and not asked.replace:
        raise HTTPException(409, f"There is a classifier named {asked.name} already. Choose another name.")
    folder.check_addable(file)  # before minutes of work

    def tell_fit(done: int, total: int) -> None:
        job.tell(f"Learning and checking, round {done + 1} of {total}", done, total)

    job.tell("Reading the labels")
    pages, outdated = stored_examples(host.database())
    training = train(pages, lambda _: None, on_fit=tell_fit)
    content = io.BytesIO()
    training.classifier.write(content, "", scorecard_of(pages, training))
    job.tell("Saving")  # or not, if it was stopped during the last fit
    folder.add(file, content.getvalue())
    user.audit("train", None, classifier=asked.name)
    return Trained(figures=Figures.stored_in(file), outdated_pages=outdated)
