"""JSON Lines files of records that several writers add to, and that may be killed as they do."""

from __future__ import annotations

import contextlib
import errno
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._base.values import Json
from .encoding import decode, read_bytes, unix_lines
from .json_format import parse_strict
from .json_lines import json_lines
from .source import DocumentError
from .writing import json_text, write_atomically


def read_records(path: Path) -> list[tuple[int, Json]]:
    """Each line's number with its record, or with the DocumentError that it gave."""
    if not path.exists():
        return []
    return list(json_lines(io.BufferedReader(io.BytesIO(read_bytes(path)))))


def add_records(path: Path, records: Sequence[Json]) -> None:
    with _editing(path) as lines:
        lines.extend(json_text(record, None).rstrip("\n") for record in records)


def remove_record(path: Path, record: Json) -> None:
    """Take out the last line that holds this record."""
    with _editing(path) as lines:
        for index in reversed(range(len(lines))):
            with contextlib.suppress(DocumentError):
                if parse_strict(lines[index]) == record:
                    del lines[index]
                    return


@contextlib.contextmanager
def _editing(path: Path) -> Iterator[list[str]]:
    # An append can be cut short by a kill or a full disk; a rename can't.
    with _locked(path.resolve()):
        try:
            text = unix_lines(decode(read_bytes(path))).rstrip("\n") if path.exists() else ""
        except DocumentError as error:
            raise OSError(errno.EINVAL, str(error), str(path)) from None
        lines = text.split("\n") if text else []
        yield lines
        write_atomically(path, "".join(line + "\n" for line in lines).encode(), locked=True)


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock

    # Beside the records, since writers may differ in their temporary folder.
    lock_file = path.with_name(f".{path.name[:200]}.lock")
    with FileLock(lock_file).acquire(poll_interval=0.005):
        try:
            yield
        finally:
            # While it is held: filelock (3.29.5 and later) lets go of a lock whose file is gone, and tries again.
            # Windows refuses this, and there filelock removes the file itself.
            with contextlib.suppress(OSError):
                lock_file.unlink()
