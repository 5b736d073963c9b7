"""Applying the baseline to a suite's assembled result."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from .._documents.source import Position
from .._findings.finding import Finding
from .._findings.kinds import Kind
from .._model.baseline import BASELINE_NAME, Baseline, BaselineEntry
from .parts import CheckPart
from .suite_result import BaselineUse, SuiteResult
from .troubles import Lookup, SuiteBaseline, looked_up

_PRUNE = "`checks-of-checks baseline --prune{}` drops it."
_STILL_KILLED = "only a rejected check kills it"


def with_baseline(result: SuiteResult, parts: Mapping[str, CheckPart]) -> SuiteResult:
    """Excused warnings leave the findings, and entries that no longer apply join them."""
    baseline = result.header.baseline
    if baseline is None:
        return result
    of_checks = {check.id: parts[check.id].troubles for check in result.checks}
    broken_cases = {case for each in of_checks.values() for case in each.broken}
    uncaught = [case for case in result.uncaught if case not in result.known_gaps and case not in broken_cases]
    troubles = [trouble for each in of_checks.values() for trouble in each.troubles]
    troubles += looked_up(list(_uncaught_entries(uncaught, result, baseline)), _recorded(baseline))
    standing, of_warnings = _excuse_warnings(result, baseline)
    troubles += of_warnings
    broken_checks = {check for check, each in of_checks.items() if each.broken}
    has_run_whole = len(result.checks) == len(result.header.checks)
    stale = list(_stale(result, baseline, troubles, broken_checks)) if has_run_whole else []
    standing += [_stale_finding(entry, Position(result.header.base / BASELINE_NAME, entry.line)) for entry in stale]
    return replace(result, findings=standing, baseline=BaselineUse(troubles, stale))


def _uncaught_entries(cases: list[str], result: SuiteResult, baseline: SuiteBaseline) -> Iterator[BaselineEntry]:
    """A rejected check catches nothing, yet it is a new failure when it stops killing a case. The reverse is none."""
    killed = {case for check in result.checks for case in check.result.killed}
    recorded = set(baseline.recorded.get("", ()))
    for case in cases:
        entry = baseline.entry("", "uncaught", case=case)
        yield replace(entry, about=_STILL_KILLED) if case in killed and entry not in recorded else entry


def orphaned_entries(baseline: Baseline, gone: Collection[tuple[str, str]]) -> Iterator[Finding]:
    """Those whose suite is gone, which no suite's result can speak for."""
    for entry in baseline.entries:
        if entry.suite_key in gone:
            suite = "::".join(filter(None, entry.suite_key))
            message = f"the suite of the entry `{entry}` is gone: {suite}. {_PRUNE.format('')}"
            yield Finding(Kind.STALE_BASELINE, message, Position(baseline.file, entry.line))


def _stale_finding(entry: BaselineEntry, position: Position) -> Finding:
    option = f" --{entry.found_by}" if entry.found_by else ""
    message = f"the entry `{entry}` no longer applies. {_PRUNE.format(option)}"
    return Finding(Kind.STALE_BASELINE, message, position)


def _recorded(baseline: SuiteBaseline) -> list[BaselineEntry]:
    return [entry for entries in baseline.recorded.values() for entry in entries]


def _excuse_warnings(result: SuiteResult, baseline: SuiteBaseline) -> tuple[list[Finding], list[Lookup]]:
    finders = {id(each): item for item, section in result.sections.items() for each in section.findings()}
    entries = [
        baseline.entries_of(each, finders.get(id(each), "")) if each.severity == "warning" else []
        for each in result.findings
    ]
    troubles = looked_up([entry for own in entries for entry in own], _recorded(baseline))
    remaining = iter(troubles)
    standing = []
    for finding, own in zip(result.findings, entries, strict=True):
        recorded = [each.recorded for each in islice(remaining, len(own))]
        if not (recorded and all(recorded)):
            standing.append(finding)
    return standing, troubles


def _stale(
    result: SuiteResult, baseline: SuiteBaseline, troubles: list[Lookup], broken_checks: Collection[str]
) -> Iterator[BaselineEntry]:
    """Not those that this run can't tell about: a check that crashes says nothing of what it would miss."""
    used = {each.recorded.line for each in troubles if each.recorded}
    for entry in sorted(_recorded(baseline), key=lambda each: each.line or 0):
        was_looked_for = not entry.found_by or entry.found_by in result.sections
        may_be_hidden = entry.check in broken_checks if entry.check else bool(broken_checks)
        if entry.line not in used and was_looked_for and not may_be_hidden:
            yield entry
