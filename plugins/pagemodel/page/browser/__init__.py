"""The browser engine: a WebDriver session, driven over its event socket."""
