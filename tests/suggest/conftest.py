from tests.cli.conftest import pagemodel  # noqa: F401

from databases import database, postgres  # noqa: F401
