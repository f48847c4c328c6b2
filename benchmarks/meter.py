"""Runs a command, and prints as JSON what its whole process tree cost. Usage: meter.py COMMAND..."""

import contextlib
import ctypes
import json
import resource
import subprocess
import sys
import threading
import time

import psutil

SAMPLE_SECONDS = 0.5
PR_SET_CHILD_SUBREAPER = 36


class Descendants:
    """The processes below this one. It asks only about new ones, where psutil would read the whole system's."""

    def __init__(self):
        self._known_pids = set(psutil.pids())
        self._found = {}

    def now(self):
        pids = set(psutil.pids())
        for pid in pids - self._known_pids:
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                if psutil.Process() in process.parents():
                    self._found[pid] = process
        self._known_pids = pids
        self._found = {pid: process for pid, process in self._found.items() if pid in pids}
        return self._found.values()


def total(processes, size_of):
    size = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            size += size_of(process)
    return size


def resident_size(process):
    return process.memory_info().rss


def proportional_size(process):
    """Gives the resident size with each shared page split among its users, where the system knows that."""
    if psutil.LINUX:
        return process.memory_full_info().pss
    return resident_size(process)


class PeakMemory(threading.Thread):
    """A sampler of the most bytes that this process's descendants hold together."""

    def __init__(self):
        super().__init__(daemon=True)
        self.peak = 0
        self._descendants = Descendants()

    def run(self):
        last_resident = 0
        while True:
            time.sleep(SAMPLE_SECONDS)
            processes = self._descendants.now()
            resident = total(processes, resident_size)
            # The resident size is a counter. The proportional one walks every page, so it waits for a new high.
            if resident > last_resident * 1.05:
                last_resident = resident
                self.peak = max(self.peak, total(processes, proportional_size))


def main():
    if psutil.LINUX:
        # Orphans, such as a browser's renderers, then stay in this tree and their CPU time counts.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    memory = PeakMemory()
    memory.start()
    began = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
    seconds = time.perf_counter() - began
    psutil.wait_procs(psutil.Process().children(recursive=True), timeout=5)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost = {"seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime, "megabytes": memory.peak / 1e6}
    print(json.dumps(cost))
    sys.exit(status)


if __name__ == "__main__":
    main()
