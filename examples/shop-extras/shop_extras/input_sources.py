"""The input source `numbers`."""

from pydantic import PositiveInt

from pagemodel import InputContext, InputSource


class Numbers(InputSource):
    """The whole numbers from `start` up to this one."""

    numbers: PositiveInt
    start: int = 1

    def read(self, context: InputContext) -> list[str]:
        return [str(number) for number in range(self.start, self.numbers + 1)]
