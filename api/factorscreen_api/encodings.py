"""Refusals of a body that is compressed, or of JSON that is not in UTF-8."""

import json

from factorscreen.errors import Refusal

_COMPRESSIONS = {"br", "compress", "deflate", "gzip", "x-gzip", "zstd"}
_GZIP_MAGIC = b"\x1f\x8b"


class Unsupported(Refusal):
    status = 415


def check_uncompressed(content_encoding: bytes) -> None:
    """Other values pass, since some clients put the charset in this header."""
    for coding in map(str.strip, content_encoding.decode("latin-1").lower().split(",")):
        if coding in _COMPRESSIONS:
            raise _compressed(coding)


def check_utf8(body: bytearray) -> None:
    if body.startswith(_GZIP_MAGIC):
        raise _compressed("gzip")
    if not (encoding := json.detect_encoding(body)).startswith("utf-8"):
        raise _misencoded(f"is {encoding[:6].upper()} text")
    try:
        body.decode()
    except UnicodeDecodeError as error:
        raise _misencoded(f"is not UTF-8 text at byte {error.start + 1:,}") from None


def _compressed(coding: str) -> Unsupported:
    return Unsupported(
        "body_compressed",
        f"The body is compressed with {coding}. Send it uncompressed, with no Content-Encoding.",
    )


def _misencoded(fault: str) -> Unsupported:
    return Unsupported(
        "body_not_utf8",
        f"The body {fault}. Send JSON in UTF-8; in PowerShell, save it with "
        "`Set-Content -Encoding utf8`. Files go to the routes that end in /upload.",
    )
