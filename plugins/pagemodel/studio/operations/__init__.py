"""Models and their runs: listing, saving, starting, stopping and downloading."""

from pagemodel.studio.operations import downloads, files, models, runs, triggers

ROUTERS = (models.router, files.router, triggers.router, runs.router, downloads.router)
