"""Finds whole records. FastWARC's own iterator cannot go on after a bad one, so it is handed one at a time."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterator

from pagemodel.corpus.reading.gzip_members import Inflater
from pagemodel.corpus.reading.tally import Tally
from pagemodel.errors import UsageError

MAX_RECORD_BYTES = 64_000_000
_MAX_HEAD = 1 << 16
_WARC = re.compile(rb"WARC/[01]\.\d\d?\r?\n")
_ARC = re.compile(rb"(?m)^([a-z]+:\S+) [\da-fA-F.:-]+ (\d{14}) [^\n]{1,2000} (\d{1,18})\r?\n")
_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_LINE_ENDS = re.compile(rb"[\r\n\0]*")
_LENGTH = re.compile(rb"(?i)\ncontent-length:[ \t]*(\d{1,18})[ \t]*\r?\n")
_URL = re.compile(rb"(?i)\nwarc-target-uri:[ \t]*(\S+)")
_DIGEST = re.compile(rb"(?i)\nwarc-block-digest:[ \t]*(sha1|sha256|md5):([a-z\d]{26,})")
_HTML = re.compile(rb"(?i)\ncontent-type:[ \t]*(text/html|application/xhtml)")


class Records:
    """Yields each good record as the bytes of a WARC record."""

    def __init__(self, read: Callable[[int], bytes], tally: Tally) -> None:
        self._inflater, self._tally = Inflater(read), tally
        self._pieces = iter(self._inflater)
        self._buffer = bytearray()
        self._gap: str | None = None  # why the bytes after the buffer are missing
        self._start = _WARC

    def __iter__(self) -> Iterator[bytes]:
        self._fill(_MAX_HEAD)
        if self._buffer.startswith(b"filedesc:") or (_ARC.search(self._buffer) and not _WARC.search(self._buffer)):
            self._start = _ARC
        is_archive = False
        while True:
            trouble = None
            self._fill(_MAX_HEAD)
            del self._buffer[: self._after_line_ends(0)]
            if self._start.match(self._buffer):
                is_archive = True
                record, trouble = self._take()
                if record:
                    yield record
            elif self._buffer:
                self._seek()
                trouble = "there are stray bytes in place of a record"
            elif not self._fill(1) and not self._gap:
                break
            if self._gap and not self._buffer:
                trouble, self._gap = self._gap, None
            if trouble:
                self._tally.skip(trouble)
        if not is_archive:
            cause = f" ({self._tally.reasons[0]})" if self._tally.reasons else " (it is empty)"
            raise UsageError(f"it holds no record of a WARC, WET, WAT or ARC file, plain or gzipped{cause}")

    def _fill(self, size: int) -> bool:
        while len(self._buffer) < size and not self._gap and (piece := next(self._pieces, None)) is not None:
            if isinstance(piece, str):
                self._gap = piece
            else:
                self._buffer += piece
        return len(self._buffer) >= size

    def _after_line_ends(self, at: int) -> int:
        return match.end() if (match := _LINE_ENDS.match(self._buffer, at)) else at

    def _seek(self) -> int:
        """Drops all before the next record, and gives its size."""
        dropped = 0
        while not (match := self._start.search(self._buffer, 1)):
            passed = max(0, len(self._buffer) - 4096)
            del self._buffer[:passed]
            dropped += passed
            if not self._fill(len(self._buffer) + 1):
                break
        passed = match.start() if match else len(self._buffer)
        del self._buffer[:passed]
        return dropped + passed

    def _head(self) -> tuple[bytes, int, int] | None:
        """The header as WARC has it, and where the block starts and ends."""
        if self._start is _ARC and (line := _ARC.match(self._buffer)):
            date = re.sub(rb"(....)(..)(..)(..)(..)(..)", rb"\1-\2-\3T\4:\5:\6Z", line[2])
            head = b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: %b\r\nWARC-Date: %b\r\n" % (line[1], date)
            return head + b"Content-Length: %b\r\n\r\n" % line[3], line.end(), line.end() + int(line[3])
        blank = _BLANK_LINE.search(self._buffer, 0, _MAX_HEAD)
        head = bytes(self._buffer[: blank.end()]) if blank else b""
        if not (length := _LENGTH.search(head)) or _WARC.search(head, 1):
            return None
        return head, len(head), len(head) + int(length[1])

    def _take(self) -> tuple[bytes | None, str | None]:
        """The record at the start of the buffer, or what is wrong with it."""
        if not (found := self._head()):
            self._seek()
            return None, "the header of a record is damaged"
        head, start, end = found
        name = url[1].decode(errors="replace") if (url := _URL.search(head)) else "a record"
        if end > MAX_RECORD_BYTES:
            is_page = _HTML.search(self._buffer, 0, start + 4096) is not None
            if not 0 <= self._seek() - end <= 4:
                return None, f"{name} is not as long as its header says"
            return None, f"{name} is larger than the limit of {MAX_RECORD_BYTES // 10**6} MB" if is_page else None
        self._fill(end + _MAX_HEAD)
        after = self._after_line_ends(end)
        is_followed = after == len(self._buffer) or self._start.match(self._buffer, after) is not None
        if len(self._buffer) < end or not (is_followed or self._buffer.startswith(b"\r\n\r\n", end)):
            self._seek()
            return None, f"{name} is cut short, or not as long as its header says"
        block = bytes(self._buffer[start:end])
        is_sure = self._inflater.is_checked and is_followed and after - end == 4 and b"\nWARC/1." not in block
        if not is_sure and not _fits_digest(head, block):
            self._seek()
            return None, f"{name} does not match its digest"
        del self._buffer[:after]
        return head + block, None


def _fits_digest(head: bytes, block: bytes) -> bool:
    if not (stated := _DIGEST.search(head)):
        return True
    digest = hashlib.new(stated[1].decode().lower(), block, usedforsecurity=False).digest()
    spellings = (base64.b32encode(digest).rstrip(b"="), base64.b16encode(digest))
    return stated[2].upper() in spellings or len(stated[2]) not in map(len, spellings)
