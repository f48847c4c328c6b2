"""Models and their runs: listing, saving, starting, stopping and downloading."""

from fastapi import APIRouter

ROUTERS: tuple[APIRouter, ...] = ()
