"""What the findings of pressure know beside their messages."""

from __future__ import annotations

from dataclasses import dataclass

from ..._base.values import Json
from ..._findings.finding import Facts
from ..._findings.witness import Witness


@dataclass(frozen=True)
class Unpinned(Facts):
    clause: str
    witness: Witness | None

    def as_json(self) -> dict[str, Json]:
        return {"clause": self.clause, "witness": self.witness and self.witness.as_json()}

    def remark(self) -> str:
        return f"Witness: {self.witness.describe()}" if self.witness else "No witness was found."

    @property
    def is_unproven(self) -> bool:
        return self.witness is None


@dataclass(frozen=True)
class Crash(Facts):
    #: The smallest document that gives the same error.
    document: Json
    witness: Witness | None
    crash_cause: str

    @property
    def cause(self) -> str:
        return self.crash_cause

    def as_json(self) -> dict[str, Json]:
        return {"document": self.document, "witness": self.witness and self.witness.as_json()}

    @property
    def is_unproven(self) -> bool:
        return self.witness is None
