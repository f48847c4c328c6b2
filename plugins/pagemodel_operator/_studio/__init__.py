"""Airflow as the host of the studio, inside the API server."""
