"""What a news robot's readers get: its figures, its keywords and its feeds."""

from pagemodel.studio.news import _feeds, _figures

ROUTERS = (_figures.router, _feeds.router)
OPEN_ROUTER = _feeds.open_router
