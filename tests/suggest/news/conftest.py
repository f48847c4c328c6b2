from databases import database, postgres  # noqa: F401
from robots import robot  # noqa: F401
