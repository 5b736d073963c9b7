"""Documents on which a check and its `agrees_with` differ."""

from __future__ import annotations

from collections.abc import Iterator

from .leads import Lead, Target


def second_opinion(target: Target) -> Iterator[Lead]:
    return iter(())
