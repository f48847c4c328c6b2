"""Undoes a response's `Content-Encoding`. HTTP libraries do that too, but take a stream that is cut short for whole."""

import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

_GZIP_START = b"\x1f\x8b"
_ZSTD_START = b"\x28\xb5\x2f\xfd"
_GZIP = 16 + zlib.MAX_WBITS
_BARE_DEFLATE = -zlib.MAX_WBITS
_DEFLATE_METHOD = 8
_PIECE = 65536  # bytes at a time, so that a body of many small members is not copied for each


class BadCoding(Exception):
    """The body is not in the coding that its header names."""


class CutShort(BadCoding):
    """The body ends before its compressed stream does."""

    def __init__(self) -> None:
        super().__init__("its compressed body is cut short")


def decoded(body: bytes, content_encoding: str, limit: int) -> bytes:
    """The plain body. Of one that is longer than `limit`, only a start that is longer too."""
    for coding in reversed(content_encoding.lower().replace(",", " ").split()):
        # Servers name other things in this header too, such as a charset.
        if coding in _DECODERS and 0 < len(body) <= limit:
            body = _DECODERS[coding](body, limit)
    return body


def _gzip(body: bytes, limit: int) -> bytes:
    return _members(body, limit, partial(zlib.decompressobj, _GZIP), zlib.error, _GZIP_START)


def _deflate(body: bytes, limit: int) -> bytes:
    has_zlib_header = body[0] & 0xF == _DEFLATE_METHOD
    window = zlib.MAX_WBITS if has_zlib_header else _BARE_DEFLATE
    return _members(body, limit, partial(zlib.decompressobj, window), zlib.error, body[:2])


def _zstd(body: bytes, limit: int) -> bytes:
    if _ZSTD is None:
        raise BadCoding("its body is compressed as zstd; install the package backports.zstd")
    return _members(body, limit, _ZSTD.ZstdDecompressor, _ZSTD.ZstdError, _ZSTD_START)


def _brotli(body: bytes, limit: int) -> bytes:
    if _BROTLI is None:
        raise BadCoding("its body is compressed as br; install the package brotli, 1.2 or later")
    decoder = _BROTLI.Decompressor()
    try:
        plain: bytes = decoder.process(body, output_buffer_limit=limit + 1)
    except _BROTLI.error:
        raise BadCoding("its compressed body is damaged") from None
    if len(plain) <= limit and not decoder.is_finished():
        raise CutShort
    return plain


def _members(body: bytes, limit: int, new_decoder: Callable[[], Any], damage: type[Exception], start: bytes) -> bytes:
    """Streams that follow each other, each beginning with `start`. Other bytes after the last are passed over."""
    plain = bytearray()
    decoder = new_decoder()
    place = 0
    while place < len(body):
        piece = body[place : place + _PIECE]
        try:
            plain += decoder.decompress(piece, limit + 1 - len(plain))
        except damage:
            raise BadCoding("its compressed body is damaged") from None
        place += len(piece) - len(decoder.unused_data)
        if len(plain) > limit or (decoder.eof and not body.startswith(start, place)):
            return bytes(plain)
        if decoder.eof:
            decoder = new_decoder()
    if start == _GZIP_START and _lacks_only_trailer(decoder, plain):
        return bytes(plain)
    raise CutShort


def _lacks_only_trailer(inflater: Any, plain: bytearray) -> bool:
    """Some servers leave out the checksum that follows gzip's last block, though all the content is there."""
    trailer = struct.pack("<II", zlib.crc32(plain), len(plain))
    for received in range(len(trailer)):
        trial = inflater.copy()
        with suppress(zlib.error):
            if not trial.decompress(trailer[received:]) and trial.eof:
                return True
    return False


def _installed(*modules: str) -> Any:
    for module in modules:
        with suppress(ImportError):
            return import_module(module)
    return None


_ZSTD = _installed("compression.zstd", "backports.zstd")
_BROTLI = _installed("brotli")
if _BROTLI and not hasattr(_BROTLI.Decompressor, "can_accept_more_data"):
    _BROTLI = None  # before 1.2 its output cannot be limited
_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}

ACCEPT_ENCODING = ", ".join(filter(None, ("gzip", "deflate", _BROTLI and "br", _ZSTD and "zstd")))
