"""Reads a warehouse as its user would, without dlt."""

import duckdb
import psycopg


def select(url, query):
    connection = duckdb.connect(url.removeprefix("duckdb:///")) if url.startswith("duckdb:") else psycopg.connect(url)
    with connection:
        result = connection.execute(query)
        return result.fetchall() if result.description else None
