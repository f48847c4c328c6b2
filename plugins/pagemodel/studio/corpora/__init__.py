"""Questions to a corpus."""

from pagemodel.studio.corpora import _routes

ROUTERS = (_routes.router,)
