"""What a news robot's readers get: its figures, its keywords and its feeds."""

from pagemodel.studio.news import feeds, figures

ROUTERS = (figures.router, feeds.router)
OPEN_ROUTER = feeds.open_router
