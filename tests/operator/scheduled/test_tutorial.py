"""Follows the tutorial as a reader does: types each command on the page, and expects the output below it."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from pagemodel.stack._ports import free_port
from repository import REPOSITORY
from scheduler import until

PAGE = (REPOSITORY / "docs/start/tutorial.md").read_text(encoding="utf-8")


class Reader:
    """Someone at a terminal in a clone. `pagemodel up` is the one command that the shared Airflow stands in for."""

    def __init__(self, clone, airflow, running):
        self.clone = clone
        self.airflow = airflow
        self.running = running
        self.model = clone / "tutorial/books.yaml"
        self.screen = ""
        self.failed_commands = []
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("PAGEMODEL_")}
        self.environment["PAGEMODEL_HOME"] = str(airflow.home)
        self.environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        (clone / "scripts").symlink_to(REPOSITORY / "scripts")

    def type(self, commands):
        self.screen = ""
        for command in commands.splitlines():
            if command.startswith("python scripts/practice_shop.py"):
                self.leave_running(command)
            elif command == "pagemodel up --models tutorial":
                self.hand_to_airflow()
            else:
                self.run(command)

    def edit(self, text):
        self.model.write_text(text)

    def expect(self, output):
        pattern = re.escape(output).replace("…\\\n", ".*").replace("…", ".*")
        assert re.fullmatch(pattern, self.screen, re.DOTALL), f"expected:\n{output}\nbut saw:\n{self.screen}"

    def start(self, command):
        return subprocess.Popen(
            shlex.split(command),
            cwd=self.clone,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, command):
        with self.start(command) as process:
            self.screen += process.stdout.read()
        if process.returncode:
            self.failed_commands.append(command)

    def leave_running(self, command):
        process = self.running.enter_context(self.start(command))
        self.running.callback(process.terminate)
        assert "The practice shop is at" in process.stdout.readline()

    def hand_to_airflow(self):
        self.airflow.add(books=self.model.read_text())
        self.running.callback(self.airflow.api.call, "PATCH", "/dags/pagemodel.books", {"is_paused": True})
        [first_run] = until(lambda: self.airflow.runs("books"))
        assert first_run.succeeds().id.startswith("scheduled__")


@pytest.mark.long
def test_the_tutorial_leads_from_a_url_to_a_scheduled_crawl_and_a_repair(airflow, tmp_path):
    page = PAGE.replace("8700", str(free_port()))
    with ExitStack() as running:
        reader = Reader(tmp_path, airflow, running)
        actions = {"sh": reader.type, "yaml": reader.edit, "text": reader.expect}
        for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page):
            actions[language](block)
    assert reader.failed_commands == ["pagemodel run tutorial/books.yaml --save"]
    assert len(airflow.records("books")) == 12
    assert len((tmp_path / "tutorial/books.csv").read_text().splitlines()) == 1 + 12
