"""What the judges of one check came to, in figures."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Rate:
    count: int
    of: int
    #: The 95% Wilson interval; None when there is nothing to count.
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Scorecard:
    name: str
    kind: str
    model: str | None
    decides: bool
    #: Why the judge is not on the panel.
    excluded: str | None
    bad_caught: Rate
    good_failed: Rate


@dataclass(frozen=True)
class Agreement:
    #: `alpha`, and `kappa` for two judges. None stands for one that the data leaves undefined.
    figures: Mapping[str, float | None]
    why_undefined: str | None = None


@dataclass(frozen=True)
class Panel:
    #: Why its answers can't decide the check.
    problem: str | None
    judges: tuple[Scorecard, ...]
    agreement: Agreement
    #: How many cases it is split on. Those are neither passed nor killed.
    disputed_good: int = 0
    disputed_bad: int = 0
