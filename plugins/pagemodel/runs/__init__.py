"""The life of a run, written once for the command line, Python, Airflow and the studio. It prints nothing.

`plan` turns a request into a plan. `start` writes that into Postgres, or finds the run that it goes on with; `unsaved`
has the same for a run that keeps nothing. `work` crawls. `finish` stores the archive, judges, publishes, notifies and
prunes. `control` accepts, stops, retries and abandons.
"""
