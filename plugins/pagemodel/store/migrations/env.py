"""Alembic runs this with the connection that `upgrade` has locked."""

from alembic import context

from pagemodel.store.tables import SCHEMA

# Airflow may share the database, and has an `alembic_version` of its own.
context.configure(context.config.attributes["connection"], version_table_schema=SCHEMA)
context.run_migrations()
