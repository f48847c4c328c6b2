"""A small process that keeps one program running for as long as somebody wants it, and leaves nothing behind.

Its standard input is the lifeline: a pipe from its owner, or a file on which every user holds a shared lock. The kernel
lets go of both when a process dies, so the program ends even after a SIGKILL of its owner.
"""

import ctypes
import fcntl
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

# Until the owner sends this, a program that exits has failed to start, and is not restarted.
STARTED = signal.SIGUSR1

_STEADY_SECONDS = 30  # a program that ran so long is restarted at once
_LONGEST_PAUSE_SECONDS = 15

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Program:
    """What to keep running, and how to stop it."""

    name: str
    command: list[str]
    log: str
    stop_signal: int = signal.SIGTERM
    grace_seconds: float = 3
    account: tuple[int, int] | None = None  # user and group ids
    descriptors: list[int] = field(default_factory=list)  # open files that the program inherits
    leftovers: list[str] = field(default_factory=list)  # files and folders to remove at the end


class _Keeper:
    """Runs a program again whenever it dies, until the lifeline breaks or a signal says to stop."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._has_started = False
        self._is_wanted = True
        self._wakeups, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for number in (STARTED, signal.SIGCHLD, signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._on_signal)

    def keep(self) -> int | None:
        """Run the program until it is not wanted, or has not started, and give its last exit status."""
        # Orphans become our children, so those that left the process group are found too.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        threading.Thread(target=_watch_lifeline, daemon=True).start()
        pause = 0.0
        status = None
        while self._is_wanted:
            began = time.monotonic()
            status = self._run_once()
            if not (self._is_wanted and self._has_started):
                break
            self._tell_of_restart(status)
            pause = _next_pause(pause, ran_for=time.monotonic() - began)
            self._sleep_while_wanted(pause)
        self._remove_leftovers()
        return status

    def _tell_of_restart(self, status: int | None) -> None:
        notice = f"{self._program.name} ended with status {status} and is restarted. Log: {self._program.log}"
        with suppress(OSError):  # the terminal may be gone
            print(notice, file=sys.stderr, flush=True)

    def _sleep_while_wanted(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while self._is_wanted and time.monotonic() < until:
            time.sleep(0.1)

    def _remove_leftovers(self) -> None:
        for leftover in map(Path, self._program.leftovers):
            if leftover.is_dir():
                shutil.rmtree(leftover, ignore_errors=True)
            else:
                leftover.unlink(missing_ok=True)

    def _run_once(self) -> int | None:
        process = self._start()
        while self._is_wanted and process.poll() is None:
            os.read(self._wakeups, 512)
            _reap_orphans(but=process.pid)
        family = psutil.Process().children(recursive=True)
        process.send_signal(self._program.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            process.wait(self._program.grace_seconds)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        _kill_all(family)
        return process.returncode

    def _start(self) -> subprocess.Popen[bytes]:
        program = self._program
        user, group = program.account or (None, None)
        with Path(program.log).open("ab") as log:
            return subprocess.Popen(
                program.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=program.descriptors,
                user=user,
                group=group,
                extra_groups=[] if program.account else None,
                start_new_session=True,
                preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, program.stop_signal),  # in case we are killed ourselves
            )

    def _on_signal(self, number: int, _frame: object) -> None:
        if number == STARTED:
            self._has_started = True
        elif number != signal.SIGCHLD:
            self._is_wanted = False


def _next_pause(pause: float, *, ran_for: float) -> float:
    if ran_for >= _STEADY_SECONDS:
        return 0
    return min(pause * 2 + 0.2, _LONGEST_PAUSE_SECONDS)


def _watch_lifeline() -> None:
    if stat.S_ISREG(os.fstat(0).st_mode):
        fcntl.flock(0, fcntl.LOCK_EX)  # held until we exit, so a new user waits for the stop to finish
    else:
        os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _reap_orphans(but: int) -> None:
    for child in psutil.Process().children():
        if child.pid != but:
            os.waitpid(child.pid, os.WNOHANG)


def _kill_all(known: list[psutil.Process]) -> None:
    """Kill these processes and every descendant of ours, again and again, as a dying one may still fork."""
    deadline = time.monotonic() + 10
    while (left := known + psutil.Process().children(recursive=True)) and time.monotonic() < deadline:
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        known = []
        time.sleep(0.005)
        _reap_orphans(but=0)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


if __name__ == "__main__":
    sys.exit(_Keeper(Program(**json.loads(sys.argv[1]))).keep())
