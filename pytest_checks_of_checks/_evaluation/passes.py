"""One pass of a rule over documents. Both interpreters run this same code."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .._base import limits
from .._base.answers import CheckError, Objection
from .._base.paths import is_under
from .._base.values import Json, Steps
from .._model.row import ELSEWHERE, ERROR, FAIL, NOT_ASKED, PASS
from .._rules.base import CompiledRule

_KEPT_VIOLATIONS = 20


@dataclass
class Pass:
    cells: bytearray
    errors: dict[int, str] = field(default_factory=dict)
    violations: dict[int, list[Objection]] = field(default_factory=dict)
    timeouts: list[str] = field(default_factory=list)
    uses_randomness: bool = False

    @classmethod
    def over(cls, case_count: int, timeouts: Sequence[str] = ()) -> Pass:
        return cls(bytearray([NOT_ASKED]) * case_count, timeouts=list(timeouts))

    def record_error(self, index: int, message: str) -> None:
        self.cells[index], self.errors[index] = ERROR, message

    def run(
        self,
        rule: CompiledRule,
        documents: Sequence[Json] | Mapping[int, Json],
        order: Iterable[int],
        places: Mapping[int, Steps],
        *,
        keep: bool,
    ) -> None:
        """`places` are where some cases must fail; `keep` stores the violations."""
        cells, violations = self.cells, rule.violations
        for index in order:
            if len(self.timeouts) >= limits.TIMEOUTS_PER_CHECK:
                self.record_error(
                    index, f"not run, after {len(self.timeouts)} time-outs on other cases: {self.timeouts[0]}"
                )
                continue
            try:
                if keep or index in places:
                    self._run_fully(list(violations(documents[index])), index, places.get(index), keep)
                else:
                    cells[index] = PASS if next(violations(documents[index]), None) is None else FAIL
            except CheckError as error:
                self.timeouts += [str(error)] if error.timed_out else []
                self.record_error(index, str(error))
            except (RecursionError, MemoryError) as error:
                self.record_error(index, f"{type(error).__name__}: the document is too deep or too large for it")

    def _run_fully(self, found: list[Objection], index: int, place: Steps | None, keep: bool) -> None:
        right_reason = place is None or any(is_under(violation.path, place) for violation in found)
        self.cells[index] = PASS if not found else FAIL if right_reason else ELSEWHERE
        if found and keep:
            self.violations[index] = found[:_KEPT_VIOLATIONS]

    @contextlib.contextmanager
    def watching_randomness(self, seed: int) -> Iterator[None]:
        """Each pass has its own fixed seed, so that the passes can differ and the report can't."""
        outside = random.getstate()
        random.seed(f"checks-of-checks pass {seed}")
        seeded = random.getstate()
        try:
            yield
        finally:
            self.uses_randomness |= random.getstate() != seeded
            random.setstate(outside)
