"""Which twins the cases pin, and a witness for each of the others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from ..._base import limits
from ..._evaluation.rows import telling_case
from ..._findings.witness import Witness
from ..._model.row import ELSEWHERE, FAIL, PASS
from ..._model.suite import Check
from ..._results.evaluation import Evaluation
from ..._rules.base import Twin
from ..._search.witnesses import WitnessSearch
from .probing import bounded

Progress: TypeAlias = Callable[[list[tuple[Check, Twin]]], Iterable[tuple[Check, Twin]]]


@dataclass(frozen=True)
class Pinning:
    check: Check
    twin: Twin
    pinned: bool
    witness: Witness | None


def pressed_checks(evaluation: Evaluation) -> list[Check]:
    """A rejected check's kills count for nothing, so nothing can pin it."""
    checks = evaluation.suite.checks
    return [check for check in checks if check.rule and evaluation.result(check)["verdict"] != "reject"]


def pin_twins(evaluation: Evaluation, progress: Progress = iter, *, thorough: bool = False) -> Iterator[Pinning]:
    """Under `oneOf`, a twin may be told by a good example that it fails. `thorough` seeks its witness too."""
    limits.make_room_for_depth()
    suite = evaluation.suite
    twins = [
        (check, twin)
        for check in pressed_checks(evaluation)
        if check.rule
        for twin in (*check.rule.twins(), *check.rule.declared_twins())
    ]
    searches: dict[Check, tuple[WitnessSearch, list[int], list[int]]] = {}
    for check, twin in progress(twins):
        row = evaluation.row(check)
        if check not in searches and check.rule:
            searches = {
                check: (
                    WitnessSearch(suite, check, bounded(evaluation, check, check.rule)),
                    row.where(FAIL) + row.where(ELSEWHERE),
                    row.where(PASS),
                )
            }
        search, failed, passed = searches[check]
        assert check.rule
        weakened = bounded(evaluation, check, check.rule.edited(twin.edit))
        told = telling_case(weakened, suite, row, failed + passed)
        if told in failed:  # suggested mutations come in their twins' order, so the next is likely near
            position = failed.index(told)
            failed[:] = failed[position:] + failed[:position]
        is_wanted = told is None or (thorough and row.cells[told] == PASS)
        yield Pinning(check, twin, told is not None, search.find(weakened, twin.aim) if is_wanted else None)
