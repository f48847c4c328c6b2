from databases import database, history, postgres  # noqa: F401
