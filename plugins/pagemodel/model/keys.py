"""The keys that `press` knows."""

import re
from typing import NamedTuple

from pagemodel.model.shape import suggestion


class Key(NamedTuple):
    """A key of the keyboard, with its code in each browser protocol."""

    name: str
    virtual_code: int
    webdriver_code: str


_NAMED = [
    Key("Enter", 13, "\ue006"),
    Key("Tab", 9, "\ue004"),
    Key("Escape", 27, "\ue00c"),
    Key("Backspace", 8, "\ue003"),
    Key("Delete", 46, "\ue017"),
    Key("PageUp", 33, "\ue00e"),
    Key("PageDown", 34, "\ue00f"),
    Key("End", 35, "\ue010"),
    Key("Home", 36, "\ue011"),
    Key("ArrowLeft", 37, "\ue012"),
    Key("ArrowUp", 38, "\ue013"),
    Key("ArrowRight", 39, "\ue014"),
    Key("ArrowDown", 40, "\ue015"),
    Key("Shift", 16, "\ue008"),
    Key("Control", 17, "\ue009"),
    Key("Alt", 18, "\ue00a"),
    Key("Meta", 91, "\ue03d"),
    *(Key(f"F{n}", 111 + n, chr(0xE030 + n)) for n in range(1, 13)),
]
_BY_NAME = {key.name.lower(): key for key in _NAMED}
_ALIASES = {"return": "enter", "esc": "escape", "ctrl": "control", "cmd": "meta", "del": "delete"}
_ALIASES |= {side: f"arrow{side}" for side in ("left", "up", "right", "down")}


def character_key(character: str) -> Key:
    plain = character.isascii() and (character.isalnum() or character == " ")
    return Key(character, ord(character.upper()) if plain else 0, character)


def chord(text: str) -> list[Key]:
    """The keys of `Enter` or `Control+a`, in the order they go down."""
    keys = []
    for part in re.split(r"(?<=[^+])\+(?=.)", text):
        name = part.strip().lower().replace("_", "").replace(" ", "")
        if name == "space":
            keys.append(character_key(" "))
        elif len(part) == 1:
            keys.append(character_key(part))
        elif key := _BY_NAME.get(_ALIASES.get(name, name)):
            keys.append(key)
        else:
            raise ValueError(f"`{part}` is not a key; {suggestion(part, [key.name for key in _NAMED])}")
    return keys
