"""The example of docs/project/adding-a-command.md, installed as a distribution of its own."""

import json
import os
import re
import subprocess
import sys

import jsonschema
import pytest
import yaml

from distributions import write_distribution
from repository import REPOSITORY
from sites import html

pytestmark = pytest.mark.slow

PAGE = (REPOSITORY / "docs/project/adding-a-command.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"in `([\w.]+)`[^\n]*:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL))
MARKUP, RECORDS = (re.search(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL)[1] for kind in ("html", "json"))
BRISK = "site: {rate: 1000/s}\n"

SURVEY = """
import json, sys
from pagemodel.model import ModelError, json_schema, parse_model

def problems(steps, top=""):
    try:
        parse_model(f"{top}steps: [{{goto: /}}, {steps}]")
    except ModelError as error:
        return str(error)

found = {steps: problems(steps, "engine: http\\n") for steps in sys.argv[1:]}
engines = [name for name in sys.modules if name.startswith(("pagemodel.crawl", "pagemodel.page", "wordy_commands"))]
from pagemodel.studio.editor._forms import forms
keys = {name: [key.name for key in form.keys] for name, form in forms().items()}
print(json.dumps({"problems": found, "engines": engines, "schema": json_schema(), "forms": keys}))
"""


@pytest.fixture
def installed(tmp_path):
    """The example's files with the metadata that an installer would write. Gives the PYTHONPATH that finds them."""
    # Two that are registered wrongly, which must cost the others nothing.
    steps = '[project.entry-points."pagemodel.steps"]\n'
    wrong = 'absent = "no_such_module:Step"\nmisnamed = "wordy_steps:Words"\n'
    write_distribution(tmp_path, "wordy", FILES["pyproject.toml"].replace(steps, steps + wrong), FILES)
    return os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))


def test_validation_the_schema_and_the_forms_know_the_commands(installed):
    expected = {
        "{wrods: p}": "did you mean `words`?",
        "{parts: {text: a, seperator: b}}": "did you mean `separator`?",
        "{parts: '${tgs}'}": "`${tgs}` is not set here",
        "{parts: '${secret.A}'}": "would be stored",
        "{words: p}, {yield: [wrds]}": "did you mean `words`?",
        "{unfold: details}": "`unfold: details` needs a browser",
        "{absent: a}": "`absent` of wordy cannot be loaded",
        "{misnamed: a}": 'with `command = "misnamed"`',
    }
    valid = "{words: p}, {parts: '${words}'}, {yield: [part]}"
    command = [sys.executable, "-c", SURVEY, valid, *expected]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": installed}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["problems"][valid] is None
    for steps, advice in expected.items():
        assert advice in found["problems"][steps]
    assert found["engines"] == []
    schema = jsonschema.Draft202012Validator(found["schema"])
    assert schema.is_valid(yaml.safe_load(FILES["story.yaml"]))
    assert not schema.is_valid({"steps": [{"parts": {"seperator": "b"}}]})
    assert found["forms"]["parts"] == ["text", "partial", "separator", "timeout"]


def test_the_example_runs_on_every_engine_and_in_a_replay(installed, cli, serve, webdriver, tmp_path):
    site = serve({"/": html(MARKUP)})

    def run(model, *options):
        (tmp_path / "story.yaml").write_text(model + BRISK)
        arguments = ["run", "story.yaml", "--output", "out.jsonl", *options]
        done = cli(*arguments, PYTHONPATH=installed, PAGEMODEL_WEBDRIVER_URL=webdriver.url)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]

    expected = [json.loads(line) for line in RECORDS.splitlines()]
    story = FILES["story.yaml"]
    only_reading = story.replace("  - unfold: details\n", "").replace("[open]", "")
    assert run(only_reading, "--input", site.url, "--engine", "http") == expected
    # Each part then clicks, so the second needs its page back, and `unfold` is played again for it.
    restored = story.replace("  - yield", "  - click: details[open] summary\n  - yield")
    assert run(restored + "archive: true\n", "--input", site.url) == expected
    site.close()
    assert run(restored, "--archive", "story") == expected
