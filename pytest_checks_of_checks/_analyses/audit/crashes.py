"""Documents on which a check gives no answer."""

from __future__ import annotations

from collections.abc import Iterator

from .leads import Lead, Target


def crashes(target: Target) -> Iterator[Lead]:
    return iter(())
