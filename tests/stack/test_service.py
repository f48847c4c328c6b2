import signal
import subprocess
import sys

import psutil
import pytest

from pagemodel.errors import UsageError
from pagemodel.stack._keeper import Program
from pagemodel.stack._service import Service

# A program that ignores SIGTERM, with a child that leaves its session. Each start logs both ids.
STUBBORN = """
import os, signal, subprocess
signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(os.getpid(), subprocess.Popen(["sleep", "600"], start_new_session=True).pid, flush=True)
signal.pause()
"""
OWNER = """
import signal, sys
from pagemodel.stack._service import Program, Service
_, code, log, leftover = sys.argv
with Service(Program("stubborn", [sys.executable, "-c", code], log, grace_seconds=0.1, leftovers=[leftover])):
    signal.pause()
"""


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log").touch()
    return tmp_path / "log"


def stubborn(log):
    return Service(Program("stubborn", [sys.executable, "-c", STUBBORN], str(log), grace_seconds=0.1))


def processes(log):
    text = log.read_text()
    return [int(word) for word in text.split()] if text.endswith("\n") else []


def test_leaving_ends_the_program_and_what_it_started(log):
    with stubborn(log) as service:
        service.wait_until(lambda: processes(log))
    assert not any(map(psutil.pid_exists, processes(log)))


def test_a_program_that_dies_is_restarted_without_its_orphans(log, eventually):
    with stubborn(log) as service:
        service.wait_until(lambda: processes(log))
        program, orphan = processes(log)
        psutil.Process(program).send_signal(signal.SIGKILL)
        eventually(lambda: len(processes(log)) == 4)
        assert not psutil.pid_exists(orphan)
        service.check()


def test_nothing_outlives_a_killed_owner(log, tmp_path, eventually):
    leftover = tmp_path / "leftover"
    leftover.touch()
    with subprocess.Popen([sys.executable, "-c", OWNER, STUBBORN, log, leftover]) as owner:
        try:
            started = eventually(lambda: processes(log))
        finally:
            owner.kill()
    eventually(lambda: not leftover.exists())
    assert not any(map(psutil.pid_exists, started))


def test_a_failed_start_is_told_with_the_last_words(log):
    program = Program("broken", ["sh", "-c", "echo no such table; exit 3"], str(log))
    with Service(program) as service, pytest.raises(UsageError, match=r"(?s)broken stopped.*no such table"):
        service.wait_until(lambda: False)
