"""Bytes to text, in the encodings that editors and shells save."""

from __future__ import annotations

import codecs
from pathlib import Path

from .._base import limits
from .source import DocumentError


def read_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise DocumentError("this is not a regular file.")
        if path.stat().st_size > limits.FILE_BYTES:
            raise DocumentError(f"the file {limits.TOO_LARGE}. Split it.")
        return path.read_bytes()
    except DocumentError:
        raise
    except (OSError, ValueError) as error:
        raise DocumentError(f"the file can't be read: {getattr(error, 'strerror', error)}.") from None


def sniff_encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(start) >= 2 and (start[0] == 0) != (start[1] == 0):
        return "utf-16-le" if start[1] == 0 else "utf-16-be"
    return "utf-8-sig"


def decode(data: bytes, *, legacy: bool = False) -> str:
    """`legacy` also takes Windows-1252, which is what spreadsheet programs call plain CSV."""
    encoding = sniff_encoding(data[:4])
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        # A file with real UTF-8 in it is damaged UTF-8, and reading it otherwise would garble it.
        if legacy and encoding == "utf-8-sig" and data.decode("utf-8", "ignore").isascii():
            return data.decode("cp1252", "replace")
        line = data[: error.start].count(b"\n") + 1
        name = encoding.removesuffix("-sig").upper()
        raise DocumentError(f"the bytes here are not {name} text. Save the file as UTF-8.", line) from None


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
