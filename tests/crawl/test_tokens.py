import base64

import pytest

from pagemodel.crawl.one_time_codes import generator_of
from pagemodel.crawl.tokens import is_token, tokens_in, without_answered_tokens
from pagemodel.errors import UsageError

UUID = "3fa85f64-5717-4562-b3fc-2c963f66afa6"
TOKENS = [("token", "t-9Zx1"), ("accessToken", "abc.def"), ("session_id", UUID), ("t", UUID), ("x", "ab" * 16)]
ORDINARY = [
    *[("token", "1"), ("token_type", "Bearer"), ("session", "1234567"), ("user_id", UUID), ("userId", UUID)],
    *[("author", "Ann Smith-Jones the 2nd"), ("project_key", "PROJ-123"), ("base", "https://eu1.api.example/v2")],
    ("expires", "2026-03-01T06:00:00Z"),
]


@pytest.mark.parametrize(("name", "value"), TOKENS + ORDINARY)
def test_a_token_is_told_by_its_name_or_its_looks(name, value):
    assert is_token(name, value) == ((name, value) in TOKENS)


def test_tokens_are_found_at_any_depth():
    assert tokens_in({"login": {"id": UUID, "keys": [{"token": "t-9Zx1"}]}}) == {"login.keys.0.token": "t-9Zx1"}


@pytest.mark.parametrize(
    "answer",
    [
        '{"refresh_token": "X", "scope": "orders"}',
        "refresh_token=X&scope=orders",
        "<r><sessionId>X</sessionId><scope>orders</scope></r>",
    ],
)
def test_an_answer_loses_its_tokens_and_nothing_else(answer):
    assert without_answered_tokens(answer.replace("X", r"1\/\/0g-Zx==")) == answer.replace("X", "…")


def base32(length):
    return base64.b32encode(("1234567890" * 7)[:length].encode()).decode()


# The codes are those of RFC 6238, appendix B, for the 59th second.
@pytest.mark.parametrize(
    ("seed", "code"),
    [
        (base32(20), "287082"),
        (" gezd gnbv gy3t qojq\u00a0gezd-gnbv gy3t qojq\n", "287082"),
        (f"otpauth://totp/Old%20name:ann?secret={base32(20).lower()}&issuer=New&digits=8", "94287082"),
        (f"otpauth://totp/ann?secret={base32(32)}&algorithm=SHA256&digits=8", "46119246"),
    ],
)
def test_a_seed_is_read_as_it_is_pasted(seed, code):
    assert generator_of("SEED", seed).at(59) == code


@pytest.mark.parametrize("seed", ["287082", "pässword-pässword", f"otpauth://hotp/ann?secret={base32(20)}&counter=1"])
def test_a_bad_seed_is_refused_without_being_shown(seed):
    with pytest.raises(UsageError, match="beside its QR code") as raised:
        generator_of("SEED", seed)
    assert seed not in str(raised.value)
