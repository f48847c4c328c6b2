"""Making a news robot, and what its readers get: its articles, its figures, its keywords and its feeds."""

from pagemodel.studio.news import _feeds, _figures, _newest, _robots

ROUTERS = (_figures.router, _feeds.router, _newest.router, _robots.router)
OPEN_ROUTER = _feeds.open_router
