"""Which parts of a file are documents: all of it, or the rows of JSON Lines, a table or a list."""

from __future__ import annotations

import io
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .._base import limits
from .._base.paths import format_path, read
from .._base.text import did_you_mean, printable
from .._base.values import MISSING, Json, Steps, kind_of
from .._documents.encoding import decode, decode_legacy, read_bytes, unix_lines
from .._documents.json_format import parse_strict
from .._documents.json_lines import JSON_LINES, json_lines
from .._documents.reading import FORMATS, parse_text, read_source
from .._documents.source import DocumentError, Place, Source
from .._documents.table_layout import Layout
from .._documents.tables import TABLES, rows_of_text
from .code_page import CodePageGuard

PARSE_CHOICES = ("json", "text")


class Record(NamedTuple):
    """A file or one of its rows. `value` is a DocumentError where it is malformed."""

    row: int | None
    place: Place
    value: Json


@dataclass(frozen=True)
class RowReading:
    code_page: CodePageGuard
    rows: Steps | None = None
    example_from: Steps = ()
    parse: str | None = None
    encoding: str | None = None
    layout: Layout = field(default_factory=Layout)
    #: The columns that a table must have, and those that it may.
    columns: tuple[str, ...] = ()
    spellings: Collection[str] = ()

    def is_table(self, path: Path) -> bool:
        return self.parse != "text" and path.suffix.lower() in TABLES

    def records(
        self, path: Path, stream: io.BufferedReader | None = None, *, load: Callable[[Path], Source] = read_source
    ) -> Iterator[Record]:
        """A stream holds JSON Lines, unless it is to be text. DocumentError when the file gives nothing."""
        is_table = stream is None and self.is_table(path)
        if self.layout != Layout() and not is_table:
            raise DocumentError("`separator` and `header_row` are for a .csv or .tsv file. Remove them.")
        if is_table:
            yield from self._numbered(path, self._table_rows(path))
        elif self.parse == "text":
            data = read_bytes(path) if stream is None else _read_all(stream)
            yield from self._whole_or_listed(Place.of_file(path), decode(data, self.encoding))
        elif stream is not None or path.suffix.lower() in JSON_LINES:
            stream = stream or io.BufferedReader(io.BytesIO(read_bytes(path)))
            yield from self._numbered(path, json_lines(stream, self.encoding))
        elif path.suffix.lower() in FORMATS:
            source = parse_text(path, decode(read_bytes(path), self.encoding)) if self.encoding else load(path)
            yield from self._whole_or_listed(Place(source), source.value)
        else:
            yield from self._whole_or_listed(Place.of_file(path), decode(read_bytes(path), self.encoding))

    def _table_rows(self, path: Path) -> Iterator[tuple[int, Json]]:
        data = read_bytes(path)
        if self.encoding:
            text = decode(data, self.encoding)
        else:
            text, is_assumed = decode_legacy(data)
            if is_assumed:
                self.code_page.admit(path, data)
        return rows_of_text(text, self.layout, self.columns, self.spellings)

    def _numbered(self, path: Path, lines: Iterable[tuple[int, Json]]) -> Iterator[Record]:
        if self.rows is not None:
            raise DocumentError("`rows` is for a list inside a JSON, YAML or TOML file. Remove it.")
        for row, (line, value) in enumerate(lines, 1):
            yield Record(row, Place.of_file(path, line), value)

    def _whole_or_listed(self, place: Place, value: Json) -> Iterator[Record]:
        if self.rows is None:
            yield Record(None, place, value)
            return
        rows = read(value, self.rows)
        if not isinstance(rows, list):
            raise DocumentError(f"`rows` needs a list at {format_path(self.rows)}, which is {kind_of(rows)}.")
        for index, row in enumerate(rows):
            yield Record(index + 1, Place(place.source, (*self.rows, index)), row)

    def document(self, record: Record) -> Json:
        if isinstance(record.value, DocumentError):
            raise record.value
        document = field_of(record.value, self.example_from, "example_from")
        if self.parse != "json":
            return document
        if not isinstance(document, str):
            raise DocumentError(f"`parse: json` needs a string, not {kind_of(document)}.")
        return parse_strict(unix_lines(document))

    def whole_file(self, record: Record) -> Path | None:
        """The record's file, when its document is all of that."""
        is_whole = record.row is None and not self.example_from
        return record.place.source.path if is_whole else None


def field_of(row: Json, steps: Steps, key: str) -> Json:
    value = read(row, steps)
    if value is not MISSING:
        return value
    message = f"there is nothing at {format_path(steps)}, which `{key}` names."
    if isinstance(row, dict) and steps[0] not in row:
        message += f" {did_you_mean(str(steps[0]), row)}"
    raise DocumentError(printable(message))


def _read_all(stream: io.BufferedReader) -> bytes:
    data = stream.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise DocumentError(f"the text {limits.TOO_LARGE}. Split it.")
    return data
