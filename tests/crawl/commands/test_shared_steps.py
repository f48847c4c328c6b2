import pytest

import pagemodel

pytestmark = pytest.mark.slow


def test_a_script_and_a_field_get_the_values_of_their_own_use(serve, monkeypatch, tmp_path):
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path))
    shared = """
- script: {js: "return vars.who", as: got}
- extract: {got: {value: "${got}"}, name: {css: h1, replace: {"${n}": "${who}"}}, twice: {compute: "${n} * 2"}}
- yield
"""
    text = f"""
steps:
- goto: {serve({"/": "<h1>1 2</h1>"}).url}
- use: a.yaml
  with: {{n: 1, who: ann}}
- use: a.yaml
  with: {{n: 2, who: "b'ob"}}
"""
    result = pagemodel.run(pagemodel.parse_model(text, shared={"a.yaml": shared}))
    assert list(result.records) == [
        {"got": "ann", "name": "ann 2", "twice": 2},
        {"got": "b'ob", "name": "1 b'ob", "twice": 4},
    ]


def test_a_frame_is_loaded_for_a_shared_selector(serve, webdriver, monkeypatch, tmp_path):
    monkeypatch.setenv("PAGEMODEL_HOME", str(tmp_path))
    monkeypatch.setenv("PAGEMODEL_WEBDRIVER_URL", webdriver.url)
    site = serve({"/": "<iframe src=/inner></iframe>", "/inner": "<h1>Inside</h1>"})
    text = f"engine: browser\nsteps: [goto: '{site.url}', use: a.yaml]"
    model = pagemodel.parse_model(text, shared={"a.yaml": "- extract: {title: iframe >>> h1}"})
    assert list(pagemodel.run(model).records) == [{"title": "Inside"}]
