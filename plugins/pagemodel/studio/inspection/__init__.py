"""A close look at failures, records and running browsers."""

from pagemodel.studio.inspection import evidence, failures, records, repairs, sessions

ROUTERS = (evidence.router, failures.router, repairs.router, records.router, sessions.router)
