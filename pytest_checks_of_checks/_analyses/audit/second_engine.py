"""Documents on which Python's jsonschema and our engine differ."""

from __future__ import annotations

from collections.abc import Iterator

from .leads import Lead, Target


def second_engine(target: Target) -> Iterator[Lead]:
    return iter(())
