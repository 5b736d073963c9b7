"""`where`, which picks rows by their labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from .._base.paths import read
from .._base.values import Json, Steps, ValueSet


def _folded(label: str) -> str:
    return label.strip().casefold()


def confusable_labels(conditions: Iterable[Json]) -> frozenset[str]:
    """The labels that only case or outer spaces tell from another of the suite's. The conditions may be malformed."""
    labels: set[str] = set()
    for condition in conditions:
        listed = read(condition, ("in",))
        values = listed if isinstance(listed, list) else [read(condition, ("equals",))]
        labels.update(value for value in values if isinstance(value, str))
    uses = Counter(map(_folded, labels))
    return frozenset(label for label in labels if uses[_folded(label)] > 1)


@dataclass(frozen=True)
class Where:
    path: Steps
    wanted: ValueSet
    confusable: Collection[str]

    @cached_property
    def _folded_labels(self) -> set[str]:
        labels = (value for value in self.wanted.values if isinstance(value, str))
        return {_folded(label) for label in labels if label not in self.confusable}

    def label(self, row: Json) -> Json:
        return read(row, self.path)

    def takes(self, row: Json, *, in_table: bool) -> bool:
        """People type a table's labels, so there `GOOD` and ` good ` are `good`."""
        label = self.label(row)
        if label in self.wanted:
            return True
        return in_table and isinstance(label, str) and _folded(label) in self._folded_labels
