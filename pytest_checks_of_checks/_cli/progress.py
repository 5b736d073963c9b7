"""Progress on standard error: a bar on a terminal, and now and then a line in a log."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_DRAWINGS = 0.1
_SECONDS_BETWEEN_LINES = 10.0
_Step = TypeVar("_Step")


class ProgressBar:
    """Iterate over it, or enter it and call `update`."""

    def __init__(self, items: Iterable[Any], total: int | None, unit: str, title: str) -> None:
        self._items = items
        self._done = 0
        self._next_drawing = 0.0
        self._display = _display(total, unit, title) if sys.stderr.isatty() else None

    def __enter__(self) -> ProgressBar:
        self._draw()
        return self

    def __exit__(self, *details: object) -> None:
        self.clear()

    def __iter__(self) -> Iterator[Any]:
        with self:
            for item in self._items:
                yield item
                self.update()

    def update(self, steps: int = 1) -> None:
        self._done += steps
        self._draw()

    def clear(self) -> None:
        """Make room for a line of output. A later `update` brings the bar back."""
        if self._display is not None and self._display.live.is_started:
            self._display.stop()

    def _draw(self) -> None:
        if self._display is None or time.monotonic() < self._next_drawing:
            return
        self._display.update(self._display.task_ids[0], completed=self._done)
        self._display.start()
        self._display.refresh()
        self._next_drawing = time.monotonic() + _SECONDS_BETWEEN_DRAWINGS


class SuitesProgress:
    """For analyses over many suites, which may take minutes. Call it as an analysis's `Progress`."""

    def __init__(self, suites: int) -> None:
        self._suites, self._number = suites, 1
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    def finish_suite(self) -> None:
        self._number += 1

    def __call__(self, steps: Sequence[_Step], /, *, unit: str) -> Iterator[_Step]:
        title = f"suite {self._number:,} of {self._suites:,}"
        for done, step in enumerate(ProgressBar(steps, len(steps), unit, title if self._suites > 1 else "")):
            if time.monotonic() >= self._next_line and not sys.stderr.isatty():
                print(f"{title}: {unit} {done + 1:,} of {len(steps):,}", file=sys.stderr, flush=True)
                self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            yield step


def _display(total: int | None, unit: str, title: str) -> Progress | None:
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    console = Console(file=sys.stderr)
    if not console.is_interactive:  # a dumb terminal can't erase the bar
        return None
    display = progress.Progress(
        progress.RenderableColumn(Text(title, no_wrap=True)),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.RenderableColumn(Text(unit.strip(), no_wrap=True)),
        progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        # Users' code runs while the bar shows, and must meet neither a thread nor a stream of rich's.
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    display.add_task("", total=total)
    return display
