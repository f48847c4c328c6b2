"""A close look at failures, records and running browsers."""

from pagemodel.studio.inspection import _evidence

ROUTERS = (_evidence.router,)
