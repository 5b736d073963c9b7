"""Files of many documents: JSON Lines, read as a stream, and CSV as spreadsheets save it."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import IO

from .. import _limits
from .._text import loosely, show
from .._values import Json
from .encoding import decode, sniff_encoding, unix_lines
from .json_format import parse_strict
from .source import DocumentError

JSON_LINES = (".jsonl", ".ndjson")
TABLES = (".csv", ".tsv")
_UNDECODABLE = re.compile("[\udc80-\udcff]")
_HEADER_SEARCH = 50


def json_lines(stream: io.BufferedReader) -> Iterator[tuple[int, Json]]:
    """Each line's number with its value, or with the DocumentError that it gave."""
    encoding = sniff_encoding(stream.peek(4)[:4])
    text = io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")
    try:
        for number, line in enumerate(iter(lambda: text.readline(_limits.FILE_BYTES), ""), 1):
            try:
                if len(line) == _limits.FILE_BYTES and not line.endswith("\n"):
                    _skip_line(text)
                    raise DocumentError(f"the line {_limits.TOO_LARGE}.")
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


def table_rows(
    data: bytes, required: Collection[str] = (), spellings: Collection[str] = ()
) -> Iterator[tuple[int, Json]]:
    """Each row's line with its cells by column, or with the DocumentError that it gave.

    The header is the row that has the `required` columns. A column that differs from one of those,
    or from one of `spellings`, only in case and spaces takes that spelling.
    """
    text = unix_lines(decode(data, legacy=True))
    csv.field_size_limit(max(csv.field_size_limit(), _limits.FILE_BYTES))
    separators = ",;\t|"
    if hint := re.match(r'"?sep=([^"\n])"?[,;]*\n', text, re.IGNORECASE):
        separators, text = hint[1], text[hint.end() - 1 :]
    wanted = {loosely(name) for name in required}
    readings = [(*_find_header(text, separator, wanted), separator) for separator in separators]
    _, header_index, separator = max(readings, key=lambda reading: reading[0])
    records = islice(_records(text, separator), header_index, None)
    line, header = next(records, (1, []))
    if not header:
        raise DocumentError("the file is empty.", 1)
    columns = _columns(header, [*spellings, *required], line)
    for line, cells in records:
        if any(cell.strip() for cell in cells[len(columns) :]):
            message = f"this row has {len(cells)} cells and the header {len(columns)}."
            yield line, DocumentError(f"{message} Put a cell that holds {show(separator)} in quotes.", line)
        else:
            cells += [""] * (len(columns) - len(cells))
            yield line, {name: cell for name, cell in zip(columns, cells, strict=False) if name}


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, because an unclosed quote would otherwise swallow every later row without a word.
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DocumentError(f"this is not valid CSV: {error}. Check the quotes in this row.", line) from None


def _find_header(text: str, separator: str, wanted: set[str]) -> tuple[tuple[int, bool, int], int]:
    """How well this separator reads the file, and which record is then the header."""
    records: list[list[str]] = []
    try:
        records.extend(cells for _, cells in islice(_records(text, separator), _HEADER_SEARCH))
    except DocumentError:
        records.append([""])  # a record that didn't fit counts against this separator
    if not records:
        return (0, False, 0), 0
    widths = Counter(map(len, records))
    width = max(widths, key=lambda each: (widths[each], each))
    found = [len(wanted & set(map(loosely, cells))) for cells in records]
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in records]
    if max(found):
        index = found.index(max(found))
    else:  # a title leaves most of its row's cells empty
        most = max(n for n, cells in zip(filled, records, strict=True) if len(cells) == width)
        index = next(at for at, n in enumerate(filled) if n > most / 2 or n == most)
    fitting = sum(len(cells) == len(records[index]) for cells in records[index:])
    return (max(found), len(records[index]) > 1 and fitting * 2 > len(records), fitting), index


def _columns(header: list[str], spellings: list[str], line: int) -> list[str]:
    preferred = {loosely(name): name for name in spellings}
    names = [cell.strip() for cell in header]
    columns = [name if name in spellings else preferred.get(loosely(name), name) for name in names]
    for name, times in Counter(columns).items():
        if name and times > 1:
            raise DocumentError(f"the column {show(name)} appears twice. Remove or rename one.", line)
    return columns
