"""CSV as spreadsheets save it."""

from __future__ import annotations

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from .._base import limits
from .._base.text import loosely, show
from .._base.values import Json
from .encoding import decode, unix_lines
from .source import DocumentError

TABLES = (".csv", ".tsv")
_SAMPLE = 50
_TITLE_ROWS = 10


class _Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def table_rows(
    data: bytes, required: Collection[str] = (), spellings: Collection[str] = ()
) -> Iterator[tuple[int, Json]]:
    """Each row's line with its cells by column, or with the DocumentError that it gave.

    The header is the row that has the `required` columns. A column that differs from one of those,
    or from one of `spellings`, only in case and spaces takes that spelling.
    """
    text = unix_lines(decode(data, legacy=True))
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    separators = ",;\t|"
    if hint := re.match(r'"?sep=([^"\n])"?[,;]*\n', text, re.IGNORECASE):
        separators, text = hint[1], text[hint.end() - 1 :]
    names = set(map(loosely, required or spellings))
    readings = [(*_find_header(_sample(text, separator), names), separator) for separator in separators]
    _, header_index, separator = max(readings, key=lambda reading: reading[0])
    records = islice(_records(text, separator), header_index, None)
    header = next(records, None)
    if header is None or not header.filled:
        raise DocumentError("the file is empty.", 1)
    if len(header.cells) > 1 and all(cell.startswith(" ") for cell in header.cells[1:]):  # typed as "a, b, c"
        records = islice(_records(text, separator, spaced=True), header_index, None)
        header = next(records)
    columns = _columns(header.cells, [*spellings, *required], header.line)
    for record in records:
        line, cells = record
        if any(cell.strip() for cell in cells[len(columns) :]):
            message = f"this row has {len(cells)} cells and the header {len(columns)}."
            yield line, DocumentError(f"{message} Put a cell that holds {show(separator)} in quotes.", line)
        elif record.filled or (cells == [""] and len(columns) == 1):  # a lone "" is an empty value, not an empty row
            pairs = enumerate(zip(columns, cells + [""] * len(columns), strict=False), 1)
            yield line, {name or f"column {number}": cell for number, (name, cell) in pairs if name or cell.strip()}


def _records(text: str, separator: str, *, spaced: bool = False) -> Iterator[_Record]:
    # Strict, because an unclosed quote would otherwise swallow every later row without a word.
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=spaced)
    line = 1
    try:
        for cells in reader:
            yield _Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise DocumentError(f"this is not valid CSV: {error}. Check the quotes in this row.", line) from None


def _sample(text: str, separator: str) -> list[tuple[int, _Record]]:
    """The first records that hold something, each with its position among all."""
    found: list[tuple[int, _Record]] = []
    with contextlib.suppress(DocumentError):  # reported when the rows are read
        found.extend(islice((each for each in enumerate(_records(text, separator)) if each[1].filled), _SAMPLE))
    return found


def _find_header(sample: list[tuple[int, _Record]], names: set[str]) -> tuple[tuple[int, bool, int], int]:
    """How well this separator reads the file, and the position of the header."""
    if not sample:
        return (-1, False, 0), 0
    named = [len(names & set(map(loosely, record.cells))) for _, record in sample[:_TITLE_ROWS]]
    index = named.index(max(named)) if max(named) else _after_title(sample)
    # A known name in a row that is no wider than the rows above it is data, and those rows are no title.
    if any(record.filled >= max(sample[index][1].filled, 2) for _, record in sample[:index]) and named[index] < 2:
        index = _after_title(sample)
    width = len(sample[index][1].cells)
    fitting = sum(len(record.cells) == width for _, record in sample[index:])
    return (named[index], width > 1, fitting), sample[index][0]


def _after_title(sample: list[tuple[int, _Record]]) -> int:
    """Rows are taken for a title only on good grounds, since a data row taken for one would be lost."""
    widths = [record.filled for _, record in sample]
    for index in range(1, min(len(sample), _TITLE_ROWS)):
        (position, header), above = sample[index], sample[:index]
        if widths[index] <= max(widths[:index]) or any(len(each.cells) > len(header.cells) for _, each in sample):
            continue
        after_gap = position > above[-1][0] + 1
        is_padded = all(len(record.cells) == len(header.cells) for _, record in above)
        is_prose = any(cell.startswith(" ") for _, record in sample[index:] for cell in record.cells[1:])
        if (after_gap and widths[index] == len(header.cells)) or (
            max(widths[:index]) == 1 and (is_padded or not is_prose)
        ):
            return index
    return 0


def _columns(header: list[str], spellings: list[str], line: int) -> list[str]:
    preferred = {loosely(name): name for name in spellings}
    names = [cell.strip() for cell in header]
    columns = [name if name in spellings else preferred.get(loosely(name), name) for name in names]
    for name, times in Counter(columns).items():
        if name and times > 1:
            raise DocumentError(f"the column {show(name)} appears twice. Remove or rename one.", line)
    return columns
