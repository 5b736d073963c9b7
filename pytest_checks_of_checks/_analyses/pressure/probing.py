"""Trying a check on documents that we made up, on which users' code may never return."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator

from ..._base import limits
from ..._base.answers import CheckError, Objection
from ..._base.values import Json
from ..._model.suite import Check
from ..._results.evaluation import Evaluation
from ..._rules.base import CompiledRule
from ..._rules.combinators import Holder

_LEAST_SECONDS = 2.0


class GaveUpError(CheckError):
    """The check has hung so often that it is not tried again."""


class _Bounded(Holder):
    def __init__(self, rule: CompiledRule, seconds: float) -> None:
        self.children, self.path, self.place = (rule,), rule.path, rule.place
        self._seconds, self._timeouts = seconds, 0

    def violations(self, document: Json) -> Iterator[Objection]:
        if self._timeouts >= limits.TIMEOUTS_PER_CHECK:
            raise GaveUpError("it hangs")
        # The CPU-time alarm, since pytest-timeout has the wall-clock one.
        previous = signal.signal(signal.SIGVTALRM, self._stop)
        signal.setitimer(signal.ITIMER_VIRTUAL, self._seconds, 0.1)
        try:
            return iter(list(self.children[0].violations(document)))
        except CheckError as error:
            self._timeouts += error.timed_out
            raise
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, previous)

    def _stop(self, *details: object) -> None:
        raise CheckError("a time-out: it doesn't return", timed_out=True)


def bounded(evaluation: Evaluation, check: Check, rule: CompiledRule) -> CompiledRule:
    """The check's rule or a twin of it, stopped when it runs far longer than it did on any case."""
    can_stop = hasattr(signal, "SIGVTALRM") and threading.current_thread() is threading.main_thread()
    if not (check.runs_python and can_stop):
        return rule
    return _Bounded(rule, _LEAST_SECONDS + 10 * evaluation.row(check).slowest)
