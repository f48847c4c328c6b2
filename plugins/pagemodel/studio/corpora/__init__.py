"""Questions to a corpus."""

from pagemodel.studio.corpora import routes

ROUTERS = (routes.router,)
