"""Patterns and functions whose time grows faster than their input."""

from __future__ import annotations

from collections.abc import Iterator

from .leads import Lead, Target


def slowness(target: Target) -> Iterator[Lead]:
    return iter(())
