"""JSON Lines, read as a stream."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import IO

from .._base import limits
from .._base.values import Json
from .encoding import sniff_encoding
from .json_format import parse_strict
from .source import DocumentError

JSON_LINES = (".jsonl", ".ndjson")
_UNDECODABLE = re.compile("[\udc80-\udcff]")


def json_lines(stream: io.BufferedReader) -> Iterator[tuple[int, Json]]:
    """Each line's number with its value, or with the DocumentError that it gave."""
    encoding = sniff_encoding(stream.peek(4)[:4])
    text = io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")
    try:
        for number, line in enumerate(iter(lambda: text.readline(limits.FILE_BYTES), ""), 1):
            try:
                if len(line) == limits.FILE_BYTES and not line.endswith("\n"):
                    _skip_line(text)
                    raise DocumentError(f"the line {limits.TOO_LARGE}.")
                if not line.isascii() and _UNDECODABLE.search(line):
                    raise DocumentError("the bytes here are not UTF-8 text. Save the file as UTF-8.")
                line = line.lstrip("\ufeff").rstrip()  # joined files keep their byte-order marks
                if line:
                    yield number, parse_strict(line)
            except DocumentError as error:
                yield number, DocumentError(str(error), number)
    finally:
        if not stream.closed:
            text.detach()  # the stream is the caller's to close


def _skip_line(text: IO[str]) -> None:
    while (rest := text.readline(1 << 20)) and not rest.endswith("\n"):
        pass
