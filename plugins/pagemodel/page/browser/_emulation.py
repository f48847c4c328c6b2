"""The calls that give a browser the model's `browser` options, in each protocol."""

from typing import NamedTuple

from pagemodel.model.browser import BrowserOptions
from pagemodel.page.browser._wire import Message, Rejected
from pagemodel.page.browser.session import NoBrowser

_FINGERS = 5
_EVERY_TAB = {"userContexts": ["default"]}


class Setting(NamedTuple):
    """A call, and the model's key that asks for it."""

    key: str
    method: str
    params: Message

    def unsupported(self, error: Rejected) -> NoBrowser:
        advice = "use a newer browser or Chromium, or leave it out"
        return NoBrowser(f"this browser cannot be set to `browser.{self.key}` ({error}); {advice}")


def cdp_settings(options: BrowserOptions, user_agent: str, *, is_tab: bool) -> list[Setting]:
    """For a tab, or for a frame in a process of its own, which takes its size from the tab."""
    settings = []
    if options.size and is_tab:
        width, height = options.size
        screen = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        kind = {"deviceScaleFactor": options.pixel_ratio, "mobile": options.is_handheld}
        settings.append(Setting("viewport", "Emulation.setDeviceMetricsOverride", screen | kind))
    if options.is_handheld:
        touch = {"enabled": True, "maxTouchPoints": _FINGERS}
        settings.append(Setting("device", "Emulation.setTouchEmulationEnabled", touch))
    if options.language:
        languages = {"userAgent": user_agent, "acceptLanguage": ",".join(options.languages)}
        settings.append(Setting("language", "Emulation.setUserAgentOverride", languages))
        settings.append(Setting("language", "Emulation.setLocaleOverride", {"locale": options.language}))
    if options.geolocation:
        settings.append(Setting("geolocation", "Emulation.setGeolocationOverride", options.geolocation.model_dump()))
    return settings


def bidi_settings(options: BrowserOptions) -> list[Setting]:
    """For all tabs, those that are opened later too."""
    settings = []
    if options.size:
        screen = {"viewport": options.size._asdict(), "devicePixelRatio": options.pixel_ratio}
        settings.append(Setting("viewport", "browsingContext.setViewport", screen))
    if options.is_handheld:
        settings.append(Setting("device", "emulation.setTouchOverride", {"maxTouchPoints": _FINGERS}))
    if options.language:
        settings.append(Setting("language", "emulation.setLocaleOverride", {"locale": options.language}))
    if options.geolocation:
        place = {"coordinates": options.geolocation.model_dump()}
        settings.append(Setting("geolocation", "emulation.setGeolocationOverride", place))
    return [setting._replace(params=setting.params | _EVERY_TAB) for setting in settings]
