import pytest

from pagemodel.model import load_model


@pytest.fixture
def warnings_for(tmp_path, caplog):
    def load(steps):
        path = tmp_path / "model.yaml"
        path.write_text(f"steps:\n- goto: https://shop.example/\n{steps}")
        load_model(path)
        return [message.removeprefix(f"{path}:") for message in caplog.messages]

    return load


@pytest.mark.parametrize(
    ("steps", "line"),
    [
        ("- script: |\n    const a = 1\n    logIn('${secret.PIN}')", 5),
        ("- script: logIn(`${secret.PIN}`)", 3),
        ("- wait:\n    script: window.pin == '${secret.PIN}'", 4),
    ],
)
def test_a_secret_in_a_script_is_warned_of_with_the_repair(warnings_for, steps, line):
    [warning] = warnings_for(steps)
    assert warning.startswith(f"{line}: `${{secret.PIN}}` is not filled in")
    assert "`fill`" in warning


@pytest.mark.parametrize(
    "script",
    [
        "return `${vars.input} ${location.host}`",
        "const secret = window.config; return `${secret.id}`",
        "return window.items.map(secret => `${secret.id}`)",
        "return window.items.map(function (secret, n) { return `${secret.id}` })",
    ],
)
def test_a_scripts_own_template_literals_are_left_alone(warnings_for, script):
    assert warnings_for(f"- script: {script}") == []
