"""The error that every part raises for something its user can mend."""


class UsageError(Exception):
    """A bad model, file, setting or call. The message names the cause and the repair; the exit status is 2."""
