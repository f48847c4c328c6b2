import pytest
from tests.studio.conftest import browser, database, postgres, shared_browser, shared_studio, studio  # noqa: F401

from galleries import Gallery, watch_every_page


@pytest.fixture(scope="session")
def watched(shared_browser):  # noqa: F811
    watch_every_page(shared_browser)


@pytest.fixture(scope="session")
def dialogs_seen():
    return set()


@pytest.fixture
def gallery(browser, watched, dialogs_seen):  # noqa: F811
    return Gallery(browser, dialogs_seen)


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """A test goes through all its states, and then fails with every fault that they have."""
    gallery = pyfuncitem.funcargs["gallery"]
    try:
        result = yield
    except Exception as error:
        error.add_note("\n".join([*gallery.faults, f"The screen shows: {gallery.browser.find('body').text[:2000]}"]))
        raise
    finally:
        gallery.save_contact_sheets()
    if gallery.faults:
        pytest.fail("\n".join(gallery.faults), pytrace=False)
    return result
