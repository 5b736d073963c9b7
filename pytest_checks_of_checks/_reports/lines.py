"""Lines of coloured pieces that fit a terminal. pytest and the commands each write them out."""

from __future__ import annotations

import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from .._base.text import no_command, printable
from .._documents.source import relative

#: Text with its style: "bold", "green", "yellow", "red" or "".
Line: TypeAlias = list[tuple[str, str]]
COLOURS = {"trusted": "green", "revise": "yellow", "reject": "red", "error": "red", "warning": "yellow", "note": ""}


def wrap(text: str, width: int, first: str = "", rest: str = "") -> list[str]:
    """Users' text stays inert, wherever a line breaks."""
    text = printable(text)
    for narrower in (width, width * 3 // 4, width // 2):  # textwrap counts a wide character as one
        lines = textwrap.wrap(
            text, max(narrower, 12), initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
        )
        if text.isascii() or _fit(lines, width):
            break
    return [no_command(line) for line in lines] or [""]


def _fit(lines: list[str], width: int) -> bool:
    from rich.cells import cell_len

    return all(cell_len(line) <= width for line in lines)


@dataclass(frozen=True)
class Screen:
    width: int
    verbose: bool
    #: What a terminal's links are relative to.
    cwd: Path

    def wrapped(self, text: str, indent: int, style: str = "") -> Iterator[Line]:
        for line in wrap(text, self.width, " " * indent, " " * (indent + 2)):
            yield [(line, style)]

    def path(self, file: Path) -> str:
        return relative(file, self.cwd)

    def argument(self, file: Path) -> str:
        """The file as a word of a shell's command."""
        path = self.path(file)
        return shlex.quote(f"./{path}" if path.startswith("-") else path)

    def command(self, words: str) -> Line:
        """Never wrapped, so that it can be copied."""
        return [(printable(f"    checks-of-checks {words}"), "")]
