"""Labels the blocks of pages, for `pagemodel train`."""

from pagemodel.studio.labelling import _routes

ROUTERS = (_routes.router,)
