"""The plain bytes of an archive. After a bad gzip member they go on with the next."""

import zlib
from collections.abc import Callable, Generator, Iterator
from functools import partial

_BLOCK = 1 << 16
_MEMBER = b"\x1f\x8b\x08"
_MOST_HELD = 16_000_000  # of a member, until its checksum is seen
_BOMB_SIZE, _BOMB_RATIO = 64_000_000, 500
_NEXT_RECORD = b"\r\n\r\nWARC/"


class Inflater:
    """Yields bytes, and in place of those that are lost, the reason as text."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._blocks = iter(partial(read, _BLOCK), b"")
        self._ahead = b""
        self.is_checked = True  # whether gzip has vouched for every byte so far

    def __iter__(self) -> Iterator[bytes | str]:
        while len(self._ahead) < _BLOCK and (block := next(self._blocks, b"")):
            self._ahead += block
        start = self._ahead
        if not start.startswith(_MEMBER) and (_MEMBER not in start or b"WARC/1." in start or b"filedesc:" in start):
            self.is_checked = False
            yield start
            yield from self._blocks
            return
        is_lost = False
        while True:
            if self._seek_member() and not is_lost:
                is_lost = True
                yield "there are stray bytes in place of a gzip member"
            if not self._ahead:
                return
            trouble = yield from self._member()
            # A false start among the remains of a bad member is no further loss.
            if trouble and not (is_lost and "header" in trouble):
                yield trouble
            is_lost = bool(trouble)

    def _seek_member(self) -> bool:
        """Whether anything but padding was passed over."""
        passed = False
        while (at := self._ahead.find(_MEMBER)) < 0:
            block = next(self._blocks, b"")
            kept = self._ahead[-2:] if block else b""
            passed |= bool(self._ahead.removesuffix(kept).strip(b"\0\r\n"))
            self._ahead = kept + block
            if not block:
                return passed
        passed |= bool(self._ahead[:at].strip(b"\0\r\n"))
        self._ahead = self._ahead[at:]
        return passed

    def _member(self) -> Generator[bytes, None, str | None]:
        inflater = zlib.decompressobj(31)
        packed, held = bytearray(), bytearray()
        taken = given = 0
        block, trouble, is_bomb = self._ahead, None, False
        while not inflater.eof and not trouble:
            if not block:
                trouble = "a gzip member is cut short"
                break
            packed += block
            try:
                plain = inflater.decompress(block)
            except zlib.error as error:
                trouble = f"a gzip member is damaged ({str(error).rpartition(': ')[2]})"
                break
            held += plain
            taken, given = taken + len(block), given + len(plain)
            if is_bomb := given > max(_BOMB_SIZE, taken * _BOMB_RATIO):
                trouble = f"a gzip member unpacks to over {_BOMB_RATIO} times its size"
            elif not inflater.eof:
                if len(held) > _MOST_HELD or len(packed) > _MOST_HELD:
                    self.is_checked = False
                    yield bytes(held)
                    packed, held = bytearray(b" "), bytearray()
                block = next(self._blocks, b"")
        if not trouble:
            self._ahead = inflater.unused_data
            yield bytes(held)
            return None
        self._ahead = bytes(packed[1:])  # the damage may have run on into the next member
        # A file that was gzipped as a whole has good records before the damage.
        if not is_bomb and (last := held.rfind(_NEXT_RECORD)) > 0:
            self.is_checked = False
            yield bytes(held[: last + 4])
        return trouble
