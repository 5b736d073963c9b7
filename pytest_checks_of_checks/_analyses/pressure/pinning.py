"""Which twins the cases pin, and a witness for each of the others."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from ..._base import limits
from ..._base.paths import format_path
from ..._base.values import size_of
from ..._evaluation.rows import telling_case
from ..._evaluation.runner import Runner
from ..._findings.finding import Finding
from ..._findings.kinds import Kind
from ..._findings.witness import Witness
from ..._model.row import ELSEWHERE, FAIL, PASS
from ..._model.suite import Check
from ..._results.evaluation import Evaluation
from ..._rules.aims import Aim
from ..._rules.base import Twin
from ..._search.proposals import Sources
from ..._search.separation import separate, separates
from ..interface import Progress
from .facts import Unpinned

_EXAMPLES = 60


@dataclass(frozen=True)
class Pinning:
    check: Check
    twin: Twin
    pinned: bool
    witness: Witness | None

    def finding(self) -> Finding:
        twin = self.twin
        message = f"no case pins {twin.clause}."
        facts = Unpinned(twin.clause, self.witness)
        return Finding(Kind.UNPINNED_CLAUSE, message, twin.place.position, self.check.id, format_path(twin.path), facts)


def pressed_checks(evaluation: Evaluation) -> list[Check]:
    """A rejected check's kills count for nothing, so nothing can pin it."""
    checks = evaluation.suite.checks
    return [check for check in checks if check.rule and evaluation.result(check).verdict != "reject"]


def pin_twins(evaluation: Evaluation, progress: Progress, *, thorough: bool = False) -> Iterator[Pinning]:
    """Under `oneOf`, a twin may be told by a good example that it fails. `thorough` seeks its witness too."""
    limits.make_room_for_depth()
    twins = [
        (check, twin)
        for check in pressed_checks(evaluation)
        if check.rule
        for twin in (*check.rule.twins(), *check.rule.declared_twins())
    ]
    for check, own in itertools.groupby(progress(twins, unit="twin"), key=lambda pair: pair[0]):
        pinner = Pinner(evaluation, check)
        for _, twin in own:
            yield pinner.pin(twin, thorough=thorough)


class Pinner:
    """For one check."""

    def __init__(self, evaluation: Evaluation, check: Check) -> None:
        self._suite, self._check, self._row = evaluation.suite, check, evaluation.row(check)
        self._prober = evaluation.prober(check)
        self._runner = self._prober.whole()
        self._sources = Sources(self._prober)
        good = [case for case in self._suite.good if case.is_for(check)]
        self._examples = sorted(good, key=lambda case: size_of(case.document))[:_EXAMPLES]
        self._tries = 300 if check.runs_user_code else 1500
        self._failed = self._row.where(FAIL) + self._row.where(ELSEWHERE)
        self._passed = self._row.where(PASS)
        self._last: Witness | None = None

    def pin(self, twin: Twin, *, thorough: bool) -> Pinning:
        weakened = self._prober.twin(twin.edit)
        told = telling_case(weakened, self._suite, self._row, self._failed + self._passed)
        if told in self._failed:  # suggested mutations come in their twins' order, so the next is likely near
            position = self._failed.index(told)
            self._failed = self._failed[position:] + self._failed[:position]
        is_wanted = told is None or (thorough and self._row.cells[told] == PASS)
        return Pinning(self._check, twin, told is not None, self.witness(weakened, twin.aim) if is_wanted else None)

    def witness(self, weakened: Runner, aim: Aim | None) -> Witness | None:
        # The witness of a bound loosened by one also pins the whole bound, which comes next.
        if self._last is not None and separates(self._runner, weakened, self._last.document):
            return self._last
        sources = self._sources.towards(aim, self._tries)
        witness = separate(self._runner, weakened, near=self._examples, sources=sources, tries=self._tries)
        self._last = witness or self._last
        return witness
