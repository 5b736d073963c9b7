"""Remarks on a suite, from the errors that stop it to the notes that only inform."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .._base.values import Json
from .._documents.source import Place, relative

Severity = Literal["error", "warning", "note"]

MALFORMED = "malformed"
PRESSURE_KINDS = ("unpinned-clause", "uncovered-field", "crashes", "redundant")
WAIVABLE_KINDS = (
    "never-triggered",
    "dead-path",
    "untargeted",
    "no-provenance",
    "same-author",
    "known-failure",
    "wrong-reason",
    "unknown-format",
    "uses-randomness",
    "skipped-rows",
    "stray-answers",
    "caught-only-by-advisory",
    "only-generated-evidence",
    *PRESSURE_KINDS,
)


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    place: Place
    severity: Severity = "warning"
    check: str | None = None
    path: str | None = None
    extra: Mapping[str, Json] = field(default_factory=dict)

    def as_json(self, base: Path) -> Json:
        return {
            "kind": self.kind,
            "severity": self.severity,
            "check": self.check,
            "path": self.path,
            "file": relative(self.place.source.path, base),
            "line": self.place.line,
            "message": self.message,
            **self.extra,
        }
