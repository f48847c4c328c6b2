"""A reference that carries its own value, as in `${term:=red shoes}`.

A value of `with` takes this form in a shared file's steps. It is then escaped wherever it lands, as any variable is,
and yet no branch holds it: it cannot outlive those steps, and a secret in it is not stored.
"""

import json
import re
from typing import Any
from urllib.parse import unquote

_PACKED = re.compile(r"\w+:(?P<json>json)?=(?P<value>.*)", re.DOTALL)
_SIGNS_OF_SYNTAX = re.compile(r"""[%{}'"\\\0-\x1f]|\s\Z""")  # of a template, a path or a header


def packed(name: str, value: Any) -> str:
    """The reference for a text or other JSON. Texts in the value are templates."""
    if isinstance(value, str):
        return f"${{{name}:={_escaped(value)}}}"
    return f"${{{name}:json={_escaped(json.dumps(value, ensure_ascii=False))}}}"


def unpacked(reference: str) -> Any:
    """The value between the braces of a reference, or None for an ordinary name."""
    if "=" not in reference or not (match := _PACKED.fullmatch(reference)):
        return None
    text = unquote(match["value"])
    return json.loads(text) if match["json"] else text


def _escaped(text: str) -> str:
    return _SIGNS_OF_SYNTAX.sub(lambda sign: "".join(f"%{byte:02X}" for byte in sign[0].encode()), text)
