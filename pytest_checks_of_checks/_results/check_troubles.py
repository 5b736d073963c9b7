"""Each thing that stands between one check and a green run, held against the baseline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._model.baseline import BaselineEntry, FailureKind
from .._model.row import DISPUTED, ELSEWHERE, FAIL, PASS, Row
from .._model.suite import Check, LoadedSuite
from .check_result import CheckResult
from .excuses import Excuses
from .explain import case_fails
from .troubles import CheckTroubles, SuiteBaseline, looked_up

_KINDS: dict[int, FailureKind] = {
    FAIL: "failed-good",
    PASS: "missed",
    ELSEWHERE: "failed-elsewhere",
    DISPUTED: "judges-disagree",
}


def check_troubles(
    suite: LoadedSuite,
    check: Check,
    row: Row,
    result: CheckResult,
    dead_arguments: Sequence[str],
    excuses: Excuses,
    baseline: SuiteBaseline,
) -> CheckTroubles:
    entries, broken = [], []
    for index in suite.cases_of(check):
        case = suite.cases[index]
        if not case_fails(suite, check, row, index) or excuses.of_case(check.id, result, case.id, good=case.must_pass):
            continue
        if kind := _KINDS.get(row.cells[index]):
            entries.append(baseline.entry(check.id, kind, case=case.id))
        else:
            broken.append(case.id)
    is_red = result.verdict != "trusted" and not excuses.of_verdict(check.id, result)
    if is_red:
        entries += _beside_cases(check, result, dead_arguments, baseline)
    if is_red and not entries and not broken:
        entries.append(baseline.entry(check.id, "untrusted", about=result.verdict))
    against_verdict = len(entries)
    if not check.xfail:
        untold = [name for name, case in row.twins.items() if case is None]
        entries += [baseline.entry(check.id, "untold-twin", about=name) for name in untold]
    troubles = looked_up(entries, baseline.recorded.get(check.id, ()))
    is_all_recorded = all(each.recorded for each in troubles[:against_verdict])
    return CheckTroubles(troubles, broken, excuses_verdict=is_red and is_all_recorded and not broken)


def _beside_cases(
    check: Check, result: CheckResult, dead_arguments: Sequence[str], baseline: SuiteBaseline
) -> Iterator[BaselineEntry]:
    """The verdict names only its worst ground, and a new one must not hide behind that."""
    for path in dead_arguments:
        yield baseline.entry(check.id, "dead-argument", about=path)
    if result.unanswered:
        yield baseline.entry(check.id, "no-panel")
    elif not (result.killed or result.missed or result.errors or result.unstable):
        yield baseline.entry(check.id, "kills-nothing")
