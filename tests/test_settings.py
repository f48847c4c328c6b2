"""Settings are typed, and a bad one names itself."""

from pathlib import Path

import pytest

from pagemodel.errors import UsageError
from pagemodel.settings import Settings


def test_a_setting_that_is_empty_or_not_set_has_its_default():
    for settings in Settings({}), Settings({"PAGEMODEL_KEEP_DAYS": " ", "PAGEMODEL_FILES_URL": ""}):
        assert (settings.keep_days, settings.files_url, settings.key) == (30, None, [])


def test_settings_are_read_as_their_types():
    settings = Settings({"PAGEMODEL_HOME": "/data", "PAGEMODEL_KEY": "new,old,", "PAGEMODEL_COMMONCRAWL_PAUSE": "0.5"})
    assert (settings.home, settings.key, settings.commoncrawl_pause) == (Path("/data"), ["new", "old"], 0.5)


@pytest.mark.parametrize("name", ["keep_days", "editor_sessions", "commoncrawl_pause", "webdriver_capabilities"])
def test_a_bad_setting_says_what_it_takes_and_stops_no_other(name):
    settings = Settings({f"PAGEMODEL_{name.upper()}": "many"})
    assert settings.corpus_memory == "1GB"
    with pytest.raises(UsageError, match=f"PAGEMODEL_{name.upper()} takes"):
        getattr(settings, name)


def test_a_secret_is_found_as_spelled_or_in_capitals():
    settings = Settings({"PAGEMODEL_SECRET_TOKEN": "a", "PAGEMODEL_SECRET_pin": "b"})
    assert [settings.named("SECRET", name) for name in ("token", "pin", "PIN")] == ["a", "b", None]
