"""The pressure section of a suite's report. It never changes a verdict."""

from __future__ import annotations

import importlib
from collections.abc import Iterator

from ..._base.paths import format_path
from ..._base.values import Json
from ..._evaluation.passes import Pass
from ..._findings.finding import Finding
from ..._findings.kinds import Kind
from ..._results.evaluation import Evaluation
from .coverage import field_coverage
from .crashes import find_crashes
from .facts import Unpinned
from .pinning import Pinning, Progress, pin_twins, pressed_checks
from .probing import bounded


def pressure_section(evaluation: Evaluation, progress: Progress = iter) -> Json:
    with Pass.over(0).watching_randomness(4):
        return _section(evaluation, progress)


def _section(evaluation: Evaluation, progress: Progress) -> Json:
    suite, checks = evaluation.suite, pressed_checks(evaluation)
    shares = {check.id: {"twins": 0, "pinned": 0} for check in checks}
    findings = []
    for pinning in pin_twins(evaluation, progress):
        shares[pinning.check.id]["twins"] += 1
        shares[pinning.check.id]["pinned"] += pinning.pinned
        if not pinning.pinned:
            findings.append(unpinned_finding(pinning))
    coverage, gaps = field_coverage(
        suite, {check: bounded(evaluation, check, check.rule) for check in checks if check.rule}
    )
    findings += gaps
    python_checks = [check for check in checks if check.runs_python]
    crash_search = "not-needed" if not python_checks else "ran" if _has_hypothesis() else "needs-hypothesis"
    for check in python_checks if crash_search == "ran" else ():
        findings += find_crashes(suite, check, bounded(evaluation, check, check.rule)) if check.rule else ()
    findings += _redundant(evaluation)
    return {
        "checks": shares,
        "coverage": coverage,
        "crash_search": crash_search,
        "findings": [finding.as_json(evaluation.base) for finding in findings],
    }


def unpinned_finding(pinning: Pinning) -> Finding:
    twin, witness = pinning.twin, pinning.witness
    return Finding(
        Kind.UNPINNED_CLAUSE,
        f"no case pins {twin.clause}.",
        twin.place.position,
        check=pinning.check.id,
        path=format_path(twin.path),
        facts=Unpinned(twin.clause, witness),
    )


def _has_hypothesis() -> bool:
    try:
        importlib.import_module("hypothesis")
    except ImportError:
        return False
    return True


def _redundant(evaluation: Evaluation) -> Iterator[Finding]:
    results = {check: evaluation.result(check) for check in evaluation.suite.checks}
    kills = {check: set(result["killed"]) for check, result in results.items() if result["verdict"] == "trusted"}
    for position, (check, own) in enumerate(kills.items()):
        # Of two checks with the same kills only the later is named, since one of them must stay.
        covering = (
            other
            for at, (other, theirs) in enumerate(kills.items())
            if own < theirs or (own == theirs and at < position)
        )
        if other := next(covering, None):
            message = f"{other.id} also makes each of its kills. Add a case that only this check catches, or drop it."
            yield Finding(Kind.REDUNDANT, message, check.place.position, check.id)
