"""The file that the document under test came from, for a command that wants that file's own bytes and name."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from .._base.values import Json


class Original(NamedTuple):
    file: Path
    #: The value that was read from the whole file. A rule that gets this very object has it unchanged.
    document: Json


_CURRENT: ContextVar[Original | None] = ContextVar("original", default=None)


@contextlib.contextmanager
def read_from(file: Path | None, document: Json) -> Iterator[None]:
    """Within this, rules are applied to a document that is all of the file, if one is given."""
    token = _CURRENT.set(Original(file, document) if file else None)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def file_of(value: Json) -> Path | None:
    original = _CURRENT.get()
    return original.file if original is not None and original.document is value else None
