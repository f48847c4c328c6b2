from databases import database, history, postgres  # noqa: F401
from distributions import install  # noqa: F401
