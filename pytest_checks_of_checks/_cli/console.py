"""What the commands share: their output, progress bars, exit codes and the opening of a suite."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from .._base.text import printable, printable_lines
from .._documents.source import absolute, relative
from .._findings.finding import listed_errors
from .._findings.problems import Problems
from .._loading.settings import Settings, find_settings
from .._reports.lines import Line
from .._results.evaluation import Evaluation
from .._run.opening import open_suite
from .._run.refusals import Refusal

FINE, FAILED, BAD_INPUT = 0, 1, 2
_ANSI = {"bold": 1, "red": 31, "green": 32, "yellow": 33}


class Console:
    """The command's own standard output. What users' code prints goes to standard error."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.width = max(shutil.get_terminal_size().columns, 40)
        if stream.isatty() and "COLUMNS" not in os.environ:
            self.width = max(os.get_terminal_size(stream.fileno()).columns or 80, 40)
        self._has_colour = not os.environ.get("NO_COLOR") and (stream.isatty() or bool(os.environ.get("FORCE_COLOR")))

    def line(self, pieces: Line) -> None:
        text = "".join(
            f"\x1b[{_ANSI[style]}m{text}\x1b[0m" if style and self._has_colour else text for text, style in pieces
        )
        print(text, file=self.stream, flush=True)

    def say(self, text: str = "", style: str = "") -> None:
        self.line([(printable(text), style)])


def complain(text: str) -> None:
    print(printable_lines(text), file=sys.stderr, flush=True)


def progress_bar(items: Iterable[Any] | None = None, **settings: Any) -> Any:
    """Shown only on a terminal."""
    from tqdm import tqdm

    return tqdm(items, disable=None, file=sys.stderr, leave=False, **settings)


def shown(path: Path) -> str:
    return relative(path, Path.cwd())


def settings_for(path: Path) -> Settings:
    settings = find_settings(path if os.path.isdir(path) else path.parent)
    settings.extend_import_path()
    return settings


@contextmanager
def opened(suite: str, *, without: Path | None = None) -> Iterator[Evaluation]:
    path = absolute(suite)
    settings_for(path)
    run, evaluation = open_suite(path, without=without)
    try:
        yield evaluation
    finally:
        run.close()


def refuse_errors(problems: Problems, name: str, consequence: str = "") -> None:
    if problems.errors:
        raise Refusal(listed_errors(name, problems.errors, Path.cwd(), consequence))


def refuse_overwrite(path: Path, *, force: bool) -> None:
    if os.path.lexists(path) and not force:
        raise Refusal(f"{shown(path)} exists already, so nothing was written. Choose another name, or pass --force.")


def output_file(name: str) -> Path:
    path = absolute(name)
    if path.suffix.lower() not in (".json", ".yaml", ".yml"):
        raise Refusal(f"can't write {shown(path)}: its extension must be .json, .yaml or .yml.")
    return path
