"""The trust rule: from a check's row to its verdict. It reads nothing else and runs nothing."""

from __future__ import annotations

from .._base.text import shorten, some
from .._base.values import Json
from .._model.row import ELSEWHERE, ERROR, FAIL, NOT_ASKED, PASS, UNSTABLE, Row
from .._model.suite import Check, LoadedSuite


def decide(suite: LoadedSuite, check: Check, row: Row) -> dict[str, Json]:
    cases, cells, goods = suite.cases, row.cells, len(suite.good)
    judged = row.panel is None or row.panel["problem"] is None
    both = list(zip(row.first[:goods], row.second[:goods], strict=True))
    result: dict[str, Json] = {
        "passes_good": both.count((PASS, PASS)),
        "good_total": sum(case.is_for(check) for case in suite.good),
        "killed": [cases[index].id for index in row.where(FAIL) if index >= goods],
        "failed_good": [cases[index].id for index, pair in enumerate(both) if FAIL in pair or ERROR in pair],
        "missed": [cases[index].id for index in suite.targets_of(check) if cells[index] not in (FAIL, NOT_ASKED)],
        "errors": {cases[index].id: row.errors[index] for index in row.where(ERROR)},
        "unstable": [cases[index].id for index in _differing(row)],
    }
    verdict, reason = _verdict(result, row, suite) if judged else ("revise", f"panel: {row.panel['problem']}")
    return {"verdict": verdict, "reason": reason, **result}


def _differing(row: Row) -> list[int]:
    if row.first == row.second:
        return []
    return [index for index, (one, other) in enumerate(zip(row.first, row.second, strict=True)) if one != other]


def _verdict(result: dict[str, Json], row: Row, suite: LoadedSuite) -> tuple[str, str]:
    errors, failed_good, missed = result["errors"], result["failed_good"], result["missed"]
    unstable = [suite.cases[index].id for index in row.where(UNSTABLE)]
    if failed_good:
        if crashed := [name for name in failed_good if name in errors]:
            return "reject", _error_reason(crashed, errors)
        if set(failed_good) <= set(unstable):
            return "reject", f"unstable: fails the known-good {some(failed_good, 2)} in one pass of two"
        return "reject", f"fails the known-good {some(failed_good, 2)}"
    if errors:
        return "revise", _error_reason(list(errors), errors)
    if unstable:
        return "revise", f"unstable: its two passes differ on {some(unstable, 2)}"
    if missed:
        elsewhere = {suite.cases[index].id for index in row.where(ELSEWHERE)}
        aside = " (fails for the wrong reason)" if elsewhere.issuperset(missed) else ""
        return "revise", f"misses its target {some(missed, 2)}{aside}"
    if not result["killed"]:
        return "revise", "kills nothing, so it is unproven"
    return "trusted", "meets the trust rule"


def _error_reason(names: list[str], errors: dict[str, str]) -> str:
    return f"error: {shorten(errors[names[0]], 200)} (on {some(names, 1)})"
