"""A close look at failures, records and running browsers."""

from pagemodel.studio.inspection import _evidence, _failures, _records, _repairs, _sessions

ROUTERS = (_evidence.router, _failures.router, _repairs.router, _records.router, _sessions.router)
