"""The proposals that a suite keeps, replayed on its checks."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Finding
from ..._model.suite import LoadedSuite
from .leads import Lead, Target


class StoredProposals:
    def __init__(self, suite: LoadedSuite) -> None:
        self.errors: list[Finding] = []

    def disputes(self, target: Target) -> Iterator[Lead]:
        return iter(())
