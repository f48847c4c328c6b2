"""The point-and-click editor."""

from fastapi import APIRouter

ROUTERS: tuple[APIRouter, ...] = ()
