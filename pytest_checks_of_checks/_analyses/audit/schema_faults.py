"""What a schema says that validation ignores or contradicts."""

from __future__ import annotations

from collections.abc import Iterator

from ..._schemas.bundle import Bundle
from .leads import Lead, Target


def schema_faults(target: Target) -> Iterator[Lead]:
    return iter(())


def faults_without_running(bundle: Bundle) -> Iterator[Lead]:
    return iter(())
