import pytest
import sqlalchemy as sa

from databases import postgres  # noqa: F401
from pagemodel.stack.postgres import ensure_database
from pagemodel.store.database import connect
from pagemodel.store.tables import metadata
from studios import LightHost, opened_browser, served_studio


@pytest.fixture(scope="session")
def database(postgres):  # noqa: F811
    """The studio lists every model that has ever run, so it has a database to itself."""
    engine = connect(ensure_database(postgres, "studio"))
    yield engine
    engine.dispose()


@pytest.fixture(scope="session")
def shared_studio(database, webdriver):
    with served_studio(LightHost(database, webdriver)) as studio:
        yield studio


@pytest.fixture
def studio(shared_studio, database, tmp_path):
    """With no models and no runs."""
    (tmp_path / "models").mkdir()
    shared_studio.host.reset(tmp_path / "models")
    with database.begin() as connection:
        for table in metadata.tables.values():
            connection.execute(sa.delete(table))
    return shared_studio


@pytest.fixture(scope="session")
def shared_browser(shared_studio, webdriver):
    with opened_browser(webdriver, shared_studio.url) as browser:
        yield browser


@pytest.fixture
def browser(studio, shared_browser):
    yield shared_browser
    shared_browser.driver.get("about:blank")
