"""Documents from files: whole files, globs, and the rows of JSON Lines, CSV and lists."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .._base.paths import format_path, read
from .._base.text import count, did_you_mean, loosely, show, some
from .._base.values import MISSING, Json, Steps, ValueSet, digest_bytes, is_number, kind_of
from .._documents.encoding import decode, read_bytes, unix_lines
from .._documents.json_format import parse_strict
from .._documents.json_lines import JSON_LINES, json_lines
from .._documents.reading import FORMATS, read_source
from .._documents.source import DocumentError, Place, Source, absolute
from .._documents.tables import TABLES, table_rows
from .._findings.finding import Finding
from .._findings.kinds import Kind
from .._findings.problems import Keys
from .._rules.combinators import read_condition
from .._rules.context import Context, Input
from .globs import match_files

FILE_KEYS: Keys = {"file": str, "rows": str, "where": dict, "example_from": str, "id_from": str, "parse": str}


class Record(NamedTuple):
    """A file or one of its rows. `value` is a DocumentError where it is malformed."""

    row: int | None
    place: Place
    value: Json


class Example(NamedTuple):
    id: str
    document: Json
    origin: Place | None = None
    #: The file, when the document is all of it.
    file: Path | None = None


@dataclass(frozen=True)
class RowReading:
    """Which part of a file is a document."""

    rows: Steps | None = None
    example_from: Steps = ()
    parse_json: bool = False
    columns: tuple[str, ...] = ()
    spellings: Collection[str] = ()

    def records(
        self, path: Path, stream: io.BufferedReader | None = None, *, load: Callable[[Path], Source] = read_source
    ) -> Iterator[Record]:
        """JSON Lines are streamed when a stream is given. DocumentError when the file gives nothing."""
        suffix = path.suffix.lower()
        if stream is not None or suffix in JSON_LINES + TABLES:
            if self.rows is not None:
                raise DocumentError("`rows` is for a list inside a JSON, YAML or TOML file. Remove it.")
            if stream is None and suffix in TABLES:
                lines = table_rows(read_bytes(path), self.columns, self.spellings)
            else:
                lines = json_lines(stream or io.BufferedReader(io.BytesIO(read_bytes(path))))
            for row, (line, value) in enumerate(lines, 1):
                yield Record(row, Place.of_file(path, line), value)
            return
        place = Place(load(path)) if suffix in FORMATS else Place.of_file(path)
        value = place.source.value if suffix in FORMATS else decode(read_bytes(path))
        if self.rows is None:
            yield Record(None, place, value)
            return
        rows = read(value, self.rows)
        if not isinstance(rows, list):
            raise DocumentError(f"`rows` needs a list at {format_path(self.rows)}, which is {kind_of(rows)}.")
        for index, value in enumerate(rows):
            yield Record(index + 1, Place(place.source, (*self.rows, index)), value)

    def document(self, record: Record) -> Json:
        document = _field(record.value, self.example_from, "example_from")
        if not self.parse_json:
            return document
        if not isinstance(document, str):
            raise DocumentError(f"`parse: json` needs a string, not {kind_of(document)}.")
        return parse_strict(unix_lines(document))


def _field(row: Json, steps: Steps, key: str) -> Json:
    value = read(row, steps)
    if value is MISSING:
        fix = did_you_mean(str(steps[0]), row) if isinstance(row, dict) and steps[0] not in row else ""
        raise DocumentError(f"there is nothing at {format_path(steps)}, which `{key}` names. {fix}".strip())
    return value


class FileExamples:
    """The examples that one `file` entry gives."""

    def __init__(self, fields: dict[str, Json], place: Place, context: Context, spellings: Collection[str]) -> None:
        self._fields, self._place, self._context = fields, place, context
        problems = context.problems
        paths = {
            key: problems.path(fields[key], place / key) for key in ("rows", "example_from", "id_from") if key in fields
        }
        self._id_from = paths.get("id_from")
        self._where: tuple[Steps, ValueSet] | None = None
        if "where" in fields:
            self._where = read_condition(fields["where"], place / "where", problems)
        problems.choice(fields.get("parse", "json"), place / "parse", ["json"])
        named = [paths.get("example_from"), self._id_from, self._where and self._where[0]]
        columns = tuple(str(steps[0]) for steps in named if steps)
        self._reading = RowReading(
            paths.get("rows"), paths.get("example_from", ()), "parse" in fields, columns, spellings
        )
        self._passed_over: list[Record] = []
        self._taken: set[tuple[Path, int | None]] = set()

    def read(self) -> list[Example]:
        problems, folder, pattern = (self._context.problems, self._place.source.path.parent, self._fields["file"])
        errors_before = len(problems.errors)
        names = match_files(folder, pattern) if "\0" not in pattern else []
        if not names:
            problems.add(self._place / "file", f"no file matches {show(pattern, 200)}. {_hint(folder, pattern)}")
        examples = [each for name in names for each in self._from_file(name, absolute(folder / name))]
        if not examples and len(problems.errors) == errors_before:
            problems.add(self._place, f"this entry gives no example. {self._why_none()}")
        return examples

    def _from_file(self, name: str, path: Path) -> Iterator[Example]:
        problems = self._context.problems
        try:
            records = list(self._reading.records(path, load=self._context.read))
            if path.suffix.lower() not in FORMATS:  # the context has noted those that it read
                self._note(path, records)
            if not records:
                raise DocumentError("the file has no rows, so it gives no example.")
        except DocumentError as error:
            problems.unreadable(path, error)
            return
        for record in records:
            try:
                if isinstance(record.value, DocumentError):
                    raise record.value
                if self._where and read(record.value, self._where[0]) not in self._where[1]:
                    self._passed_over.append(record)
                else:
                    self._taken.add((path, record.row))
                    document = self._reading.document(record)
                    is_whole_file = record.row is None and not self._reading.example_from
                    yield Example(self._id(name, record), document, record.place, path if is_whole_file else None)
            except DocumentError as error:
                problems.add(record.place, str(error))

    def _note(self, path: Path, records: list[Record]) -> None:
        content = [None if isinstance(each.value, DocumentError) else each.value for each in records]
        self._context.inputs.setdefault(path, Input(digest_bytes(read_bytes(path)), content))

    def _id(self, name: str, record: Record) -> str:
        if self._id_from is None:
            name = self._fields.get("id", name)
            return name if record.row is None else f"{name}:{record.row}"
        value = _field(record.value, self._id_from, "id_from")
        if not (is_number(value) or (isinstance(value, str) and value.strip())):
            raise DocumentError(f"`id_from` needs a string or a number, not {show(value)}.")
        return str(value).strip()

    def _why_none(self) -> str:
        if not (self._where and self._passed_over):
            return "The file has no rows."
        seen = list(dict.fromkeys(show(read(each.value, self._where[0]), 30) for each in self._passed_over))
        if seen == [show(MISSING)] and isinstance(first := self._passed_over[0].value, dict):
            return f"No row has {format_path(self._where[0])}. {did_you_mean(format_path(self._where[0]), first)}"
        return f"No row meets `where`; the values there are {some(seen, 8)}."

    def skipped_rows(self, entries: Sequence[FileExamples]) -> list[tuple[Record, Json]]:
        """Rows that no entry takes and that were likely meant to be, each with its label.

        In a file that several entries pick from, that is every such row. Else it is one whose label
        differs from a wanted one only in case, spaces or type.
        """
        if self._where is None:
            return []
        steps, wanted = self._where
        loose = {loosely(str(value)) for value in wanted.values}
        shared = {path for each in entries if each is not self for path, _ in each._taken}
        taken = {row for each in entries for row in each._taken}
        left = [each for each in self._passed_over if (each.place.source.path, each.row) not in taken]
        labelled = [(each, read(each.value, steps)) for each in left]
        return [
            (each, label)
            for each, label in labelled
            if each.place.source.path in shared or loosely(str(label)) in loose
        ]


def skipped_row_warnings(entries: Sequence[FileExamples]) -> Iterator[Finding]:
    """A label typed as "bda" would otherwise drop its row from the evidence without a word."""
    by_file: dict[Path, dict[int | None, tuple[Record, Json]]] = {}
    for entry in entries:
        for record, label in entry.skipped_rows(entries):
            by_file.setdefault(record.place.source.path, {})[record.row] = record, label
    for rows in by_file.values():
        labels = some(list(dict.fromkeys(show(label, 30) for _, label in rows.values())))
        message = f"no `where` takes {count(len(rows), 'row')} with {labels}. Fix the labels, or list them under `in`."
        yield Finding(Kind.SKIPPED_ROWS, message, next(iter(rows.values()))[0].place.position)


def _hint(folder: Path, pattern: str) -> str:
    if os.path.isdir(folder / pattern):
        return f"For the files in a folder, write {show(pattern.rstrip('/') + '/*')}."
    return "It is relative to the file that names it."
