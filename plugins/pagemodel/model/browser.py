"""A model's `browser`: the screen, the language and the place that its pages are seen from."""

import re
from enum import StrEnum
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema

from pagemodel.model.shape import Shape, suggestion

_SHORTEST_SIDE = 200
_LONGEST_SIDE = 8000


class Size(NamedTuple):
    """A size in pixels."""

    width: int
    height: int


class Device(StrEnum):
    """A kind of screen."""

    DESKTOP = "desktop"
    TABLET = "tablet"
    PHONE = "phone"


_VIEWPORTS = {Device.TABLET: Size(width=820, height=1180), Device.PHONE: Size(width=390, height=844)}


def _viewport(given: Any) -> Size:
    match = re.fullmatch(r"(\d{1,6})\s*[xX×]\s*(\d{1,6})", str(given).strip())
    if not match:
        raise ValueError(f"`{given}` is not a viewport; write it like 1920x1080")
    size = Size(width=int(match[1]), height=int(match[2]))
    if min(size) < _SHORTEST_SIDE or max(size) > _LONGEST_SIDE:
        raise ValueError(f"each side of a viewport is from {_SHORTEST_SIDE} to {_LONGEST_SIDE:,} pixels")
    return size


def _device(given: Any) -> Device:
    try:
        return Device(str(given).lower())
    except ValueError:
        raise ValueError(f"unknown device `{given}`; {suggestion(str(given), Device)}") from None


def _language(given: str) -> str:
    from babel import Locale, UnknownLocaleError
    from babel.core import get_locale_identifier, parse_locale

    try:
        parts = parse_locale(given.strip().replace("_", "-"), sep="-")
        Locale(parts[0])
    except (ValueError, UnknownLocaleError):
        raise ValueError(f"`{given}` is not a language; write one, like de or en-GB") from None
    return get_locale_identifier(parts[:3], sep="-")


class Geolocation(Shape):
    """The place that the browser gives to a page which asks."""

    latitude: Annotated[float, Field(ge=-90, le=90)]
    longitude: Annotated[float, Field(ge=-180, le=180)]
    accuracy: Annotated[float, Field(gt=0, le=1_000_000)] = Field(50, description="In metres")


class BrowserOptions(Shape):
    """The screen, the language and the place that pages are seen from."""

    viewport: Annotated[Size, PlainValidator(_viewport), WithJsonSchema({"type": "string"})] | None = Field(
        None, description="Width and height in pixels: 1920x1080"
    )
    device: Annotated[Device, BeforeValidator(_device), WithJsonSchema({"enum": list(map(str, Device))})] = (
        Device.DESKTOP
    )
    language: Annotated[str, AfterValidator(_language)] | None = Field(None, description="Such as de or en-GB")
    geolocation: Geolocation | None = None

    @property
    def size(self) -> Size | None:
        """The viewport, where that is not the window's own."""
        return self.viewport or _VIEWPORTS.get(self.device)

    @property
    def is_handheld(self) -> bool:
        return self.device is not Device.DESKTOP

    @property
    def pixel_ratio(self) -> int:
        return 2 if self.is_handheld else 1

    @property
    def languages(self) -> list[str]:
        """The language, and then the same without its region."""
        if self.language is None:
            return []
        return list(dict.fromkeys([self.language, self.language.partition("-")[0]]))

    @property
    def headers(self) -> dict[str, str]:
        """What every request says of these options, in either engine."""
        if self.language is None:
            return {}
        broader = [f"{language};q=0.9" for language in self.languages[1:]]
        return {"Accept-Language": ",".join([self.language, *broader])}

    @property
    def user_agent_suffix(self) -> str:
        """The word by which servers choose their pages for a phone."""
        return " Mobile" if self.device is Device.PHONE else ""
