"""The models folder: which of its files become DAGs, and what is wrong with the others."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from airflow.sdk import conf

from pagemodel.errors import UsageError
from pagemodel.model import Model, ModelError, load_model
from pagemodel.model.lines import file_of, number_of
from pagemodel.model.loader import model_files
from pagemodel.model.neighbours import checked_among
from pagemodel.settings import settings


def models_folder() -> Path:
    """PAGEMODEL_MODELS, or `models` beside Airflow's DAG folder."""
    return settings.models or Path(str(conf.get("core", "dags_folder"))).parent / "models"


def model_path(model: str | Path) -> Path:
    """A relative path starts at the models folder."""
    return models_folder() / model


def read_folder() -> Iterator[Model | UsageError]:
    files = model_files(models_folder())
    names = Counter(file.stem for file in files)
    for file in files:
        try:
            yield checked_among(load_model(file), names)
        except UsageError as error:
            yield error
        except Exception as error:  # one file must never take the other DAGs away
            yield ModelError(str(file), [(1, f"cannot be read: {error!r}")])


def good_models() -> list[Model]:
    return [model for model in read_folder() if isinstance(model, Model)]


def raise_for_broken_models() -> None:
    """Raise an error that names each broken model with its line. Call it in a DAG file that defines no DAG."""
    if not (folder := models_folder()).is_dir():
        raise UsageError(f"There is no folder {folder}. Set PAGEMODEL_MODELS to the folder of your page models.")
    errors = [error for error in read_folder() if isinstance(error, UsageError)]
    if errors:
        heading = "This page model has no DAG:" if len(errors) == 1 else "These page models have no DAG:"
        raise UsageError("\n".join([heading, *_each_mistake_once(errors)]))


def _each_mistake_once(errors: list[UsageError]) -> Iterator[str]:
    """One mistake in a shared file breaks all the models that draw on it, and fifty copies would hide the others."""
    alike: dict[object, list[ModelError]] = {}
    for error in errors:
        if isinstance(error, ModelError):
            mistakes = tuple((file_of(line, error.file), number_of(line), text) for line, text in error.problems)
            alike.setdefault(mistakes, []).append(error)
        else:
            yield str(error)
    for first, *others in alike.values():
        yield str(first)
        if others:
            yield f"  and for the same reason: {', '.join(Path(other.file).name for other in others)}"
