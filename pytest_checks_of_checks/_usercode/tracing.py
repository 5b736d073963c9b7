"""Which lines of some files a call runs."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Collection, Iterator
from types import FrameType
from typing import Any, TypeAlias

#: A file's path and a line in it.
SourceLine: TypeAlias = tuple[str, int]


@contextlib.contextmanager
def traced(files: Collection[str]) -> Iterator[set[SourceLine]]:
    lines: set[SourceLine] = set()

    def on_line(frame: FrameType, event: str, argument: object) -> Any:
        lines.add((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        return on_line if frame.f_code.co_filename in files else None

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield lines
    finally:
        sys.settrace(before)
