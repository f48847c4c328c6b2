"""Which steps still wait for what a settled page lacks."""


class Patience:
    """That of a run, in which every step waits on every page."""

    def lasts_for(self, step: int) -> bool:
        return True

    def note_wait(self, step: int, *, helped: bool) -> None:
        """Hears how a wait has ended."""


class ShortPatience(Patience):
    """That of a trial, which expects broken locators. A step waits no more once it has waited only in vain."""

    def __init__(self) -> None:
        self._helped: dict[int, bool] = {}  # by step: whether any of its waits did

    def lasts_for(self, step: int) -> bool:
        return self._helped.get(step, True)

    def note_wait(self, step: int, *, helped: bool) -> None:
        self._helped[step] = helped or self._helped.get(step, False)
