import pytest

from pagemodel.model import ModelError, parse_model

SETUP = "setup:\n  - request: https://a.example/token\n  - extract: {token: {json: $.token}}\n"
STEPS = "steps:\n  - goto: https://a.example/\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (SETUP + STEPS + "  - goto: /?t=${setup.tokn}", 6, "is not extracted in `setup`; did you mean `token`?"),
        (SETUP + STEPS + "  - extract: {t: {value: '${setup.token}'}}", 6, "would be stored"),
        (SETUP + STEPS + "  - click: a[href='${setup.token}']", 6, "would be stored"),
        (SETUP + "  - request: /me?t=${setup.token}\n" + STEPS, 4, "inside `setup`, write `${token}`"),
        (SETUP + "steps:\n  - each: li", 5, "needs a page"),
        ("site: {proxy: '${setup.token}'}\n" + SETUP + STEPS, 1, "cannot hold `${setup.NAME}`"),
        (STEPS + "  - fill: {css: input, value: '${totp.SEED}'}", 3, "works only in `setup`"),
        ("site: {auth: {user: 'ann:pw'}}\n" + STEPS, 1, "write the part after it as `password`"),
        ("site: {auth: {user: ann}, headers: {authorization: x}}\n" + STEPS, 1, "exclude each other"),
        ("site: {headers: {If-Modified-Since: '${run.since}'}}\n" + STEPS, 1, "only in `steps`"),
        ("keep: current\n" + STEPS + "  - goto: /?since=${run.since}", 1, "need `keep: all`"),
        (STEPS + "  - goto: /?since=${run.since-1}", 3, "${run.since-10m:%s}"),
        (STEPS + "  - goto: /?after=${run.highest.ids}\n  - extract: {id: h1}", 3, "did you mean `id`?"),
    ],
)
def test_a_name_in_the_wrong_place(text, line, message):
    with pytest.raises(ModelError) as raised:
        parse_model(text, "m.yaml")
    assert message in str(raised.value)
    assert f"m.yaml:{line}:" in str(raised.value)
