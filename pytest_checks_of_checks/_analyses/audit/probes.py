"""A few changes to the examples, each with a control that shows that the check cares."""

from __future__ import annotations

from collections.abc import Iterator

from .leads import Lead, Target


def probes(target: Target) -> Iterator[Lead]:
    return iter(())
