"""How much of a check's noisy labels it may get wrong."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Tolerance:
    #: The share of its known-good examples that it may fail.
    false_fails: float = 0.0
    #: The share of the known-bad examples aimed at it that it may miss.
    misses: float = 0.0
