"""Models and their runs: listing, saving, starting, stopping and downloading."""

from pagemodel.studio.operations import _acceptance, _changes, _downloads, _files, _models, _runs, _triggers

ROUTERS = (
    _models.router,
    _files.router,
    _triggers.router,
    _runs.router,
    _acceptance.router,
    _changes.router,
    _downloads.router,
)
