"""Bytes to text, in the encodings that editors and shells save."""

from __future__ import annotations

import codecs
import json
import stat
from pathlib import Path
from typing import NamedTuple

from .._base import limits
from .._base.text import show
from .source import DocumentError

# Python's Windows-1252 refuses five unassigned bytes. This one reads them as U+FFFD, so that
# UnicodeDammit never goes on to whichever detector happens to be installed.
_WINDOWS = "checks_of_checks_cp1252"
_CP1252 = codecs.lookup("cp1252")
_LENIENT_CP1252 = codecs.CodecInfo(_CP1252.encode, lambda data, errors="strict": _CP1252.decode(data, "replace"))
codecs.register({_WINDOWS: _LENIENT_CP1252}.get)


class LegacyText(NamedTuple):
    text: str
    #: The bytes are not Unicode, and were taken for Windows-1252.
    is_assumed: bool


def read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise DocumentError("this is not a regular file.")
        if status.st_size > limits.FILE_BYTES:
            raise DocumentError(f"the file {limits.TOO_LARGE}. Split it.")
        return path.read_bytes()
    except DocumentError:
        raise
    except (OSError, ValueError) as error:
        raise DocumentError(f"the file can't be read: {getattr(error, 'strerror', error)}.") from None


def decode(data: bytes, encoding: str | None = None) -> str:
    """Unicode in any of its forms, unless the user names the encoding."""
    name = encoding or json.detect_encoding(data)
    try:
        text = data.decode(name)
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise undecodable(name, line) from None
    return text.removeprefix("\ufeff") if encoding else text


def decode_legacy(data: bytes) -> LegacyText:
    """Unicode or else Windows-1252, which is what spreadsheet programs call plain CSV."""
    if data.isascii() or json.detect_encoding(data) != "utf-8":  # no choice to make, so no import to pay for
        return LegacyText(decode(data), is_assumed=False)
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, ["utf-8", _WINDOWS])
    return LegacyText(decoded.unicode_markup or "", is_assumed=decoded.original_encoding == _WINDOWS)


def undecodable(encoding: str, line: int | None = None) -> DocumentError:
    name = encoding.removesuffix("-sig").upper()
    return DocumentError(f"the bytes here are not {name} text. Save the file as UTF-8.", line)


def checked_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise DocumentError(f"unknown encoding {show(name)}. Use a name such as utf-8 or windows-1251.") from None
    return name


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
