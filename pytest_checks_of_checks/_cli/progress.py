"""A progress bar on standard error, shown only on a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_DRAWINGS = 0.1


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
