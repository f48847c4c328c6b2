"""A close look at failures, records and running browsers."""

from fastapi import APIRouter

ROUTERS: tuple[APIRouter, ...] = ()
