"""Describing a loaded suite for the assembler."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from .._documents.source import relative
from .._findings.kinds import Severity
from .._model.suite import Check, Label, LoadedSuite
from .evidence import case_evidence
from .parts import CheckHeader, KnownGap, SuiteHeader
from .warnings import suite_warnings


def header_of(
    suite: LoadedSuite, base: Path, analyses: Sequence[str], fail_on: Severity, *, with_evidence: bool
) -> SuiteHeader:
    bad = suite.cases[len(suite.good) :]
    by_label: dict[Label, list[str]] = {}
    for case in bad:
        by_label.setdefault(case.label, []).append(case.id)
    return SuiteHeader(
        id=suite.id,
        base=base,
        line=suite.place.line,
        ref=suite.ref,
        sets=[relative(each.place.source.path, base) for each in suite.sets],
        checks=[_check_header(suite, check) for check in suite.checks],
        bad_cases=[case.id for case in bad],
        bad_entries=[(label.place.position, cases) for label, cases in by_label.items()],
        gaps=[gap for label, cases in by_label.items() for gap in _gaps(label, cases)],
        expected=suite.expected,
        waivers=suite.waivers,
        findings=list(suite_warnings(suite)),
        analyses=analyses,
        fail_on=fail_on,
        evidence=case_evidence(suite, base) if with_evidence else None,
    )


def _check_header(suite: LoadedSuite, check: Check) -> CheckHeader:
    targets = [suite.cases[index].id for index in suite.targets_of(check)]
    is_judged = check.rule is None
    return CheckHeader(check.id, check.place.position, check.why, is_judged, check.gating, check.xfail, targets)


def _gaps(label: Label, cases: list[str]) -> list[KnownGap]:
    """A mutation is one gap. Each file or row of a known-bad entry is its own."""
    if not label.xfail:
        return []
    if label.operator:
        return [KnownGap(label.name, label.xfail, cases, label.place.position)]
    return [KnownGap(case, label.xfail, [case], label.place.position) for case in cases]
