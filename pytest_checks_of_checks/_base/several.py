"""The value of a YAML file that holds several documents."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .values import Json


class SeveralDocuments(list[Json]):
    """It is shown and stored as a list, but a rule is applied to each of its items."""

    def __init__(self, documents: Iterable[Json], lines: Sequence[int]) -> None:
        super().__init__(documents)
        #: Where each starts in its file.
        self.lines = lines
