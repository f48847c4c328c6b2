"""Starts the app of one case and leaves it running: `PYTHONPATH=tests:tests/support python -m apps ag-grid`."""

import argparse
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

from apps.catalogue import PASSWORD
from apps.held_out import ALL_CASES

parser = argparse.ArgumentParser(prog="python -m apps", description=__doc__)
parser.add_argument("case", choices=ALL_CASES)
case = ALL_CASES[parser.parse_args().case]

signal.signal(signal.SIGTERM, signal.default_int_handler)
with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory() as folder, case.started(Path(folder)) as url:
    print(url)
    print(f"PAGEMODEL_SECRET_PASSWORD={PASSWORD} pagemodel run {case.model} --input {url}", flush=True)
    while True:
        signal.pause()
