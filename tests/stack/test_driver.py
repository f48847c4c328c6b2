import socket
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import urllib3

from pagemodel.errors import UsageError
from pagemodel.stack._ports import is_listening
from pagemodel.stack.driver import local_capabilities, local_driver

pytestmark = pytest.mark.slow


def open_session(url):
    capabilities = local_capabilities()
    capabilities["goog:chromeOptions"]["args"] += ["--headless", "--disable-background-networking"]
    answer = urllib3.request("POST", f"{url}/session", json={"capabilities": {"alwaysMatch": capabilities}}, timeout=60)
    session = answer.json()["value"]
    return session["sessionId"], Path(session["capabilities"]["chrome"]["userDataDir"])


def processes_with(argument):
    everybody = psutil.process_iter(["cmdline"])
    return [process for process in everybody if argument in " ".join(process.info["cmdline"] or [])]


def test_leaving_ends_the_browsers_and_removes_their_profiles():
    with local_driver() as url:
        _, profile = open_session(url)
        assert profile.is_dir()
        assert processes_with(str(profile))
    assert not profile.exists()
    assert not processes_with(str(profile))


def test_ending_a_session_ends_its_browser(eventually):
    with local_driver() as url:
        session, profile = open_session(url)
        urllib3.request("DELETE", f"{url}/session/{session}", timeout=60)
        eventually(lambda: not processes_with(str(profile)))


def test_a_killed_driver_comes_back_on_its_port(eventually):
    with local_driver() as url:
        port = urlsplit(url).port

        def drivers():
            return set(processes_with(f"chromedriver --port={port}")) & set(psutil.Process().children(recursive=True))

        (killed,) = drivers()
        killed.kill()
        eventually(lambda: drivers() - {killed} and is_listening(port))
        open_session(url)


def test_a_busy_port_is_refused():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(UsageError, match="in use"),
        local_driver(taken.getsockname()[1]),
    ):
        pass


def test_a_missing_driver_names_its_package(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="install chrom"), local_driver():
        pass
