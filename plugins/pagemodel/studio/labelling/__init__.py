"""Labels the blocks of pages, for `pagemodel train`."""

from pagemodel.studio.labelling import routes

ROUTERS = (routes.router,)
