"""Wording that the terminal, Markdown and HTML reports share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from .._analyses.pressure.section import PinnedShare, PressureSection
from .._analyses.review.section import ReviewSection
from .._base.text import count
from .._documents.source import relative
from .._findings.finding import Finding
from .._findings.kinds import SEVERITIES, Kind
from .._model.panel import Agreement, Rate, Scorecard
from .._results.check_result import VERDICTS_BEST_FIRST
from .._results.suite_result import RanCheck, RunResult, Skipped, SuiteResult

VERDICT_MARKS = {"trusted": "✓", "revise": "△", "reject": "✗"}
NO_HYPOTHESIS = "The crash search didn't run: it needs the extra `hypothesis` (pip install hypothesis)."


def outcome(run: RunResult) -> str:
    if not run.passed:
        return "did not pass"
    has_gaps = any(suite.known_gaps or any(check.excuse for check in suite.checks) for suite in run.suites)
    return "passed, with known gaps" if has_gaps else "passed"


def tally(suite: SuiteResult) -> str:
    if suite.status == "invalid":
        return f"{count(len(suite.header.errors), 'error')}, so no verdicts"
    if suite.status == "complete" and not suite.checks:  # a bare schema
        return count(len(suite.findings), "finding")
    parts = verdict_counts(suite)
    if suite.status == "partial":
        parts.append(f"partial ({len(suite.not_run)} not run)" if suite.not_run else "not run")
    return ", ".join(parts)


def verdict_counts(suite: SuiteResult) -> list[str]:
    verdicts = Counter(check.result.verdict for check in suite.checks)
    return [f"{verdicts[verdict]} {verdict}" for verdict in VERDICTS_BEST_FIRST if verdicts[verdict]]


def reason(check: RanCheck) -> str:
    notes = []
    if not check.header.gating:
        notes.append("advisory")
    if check.excuse:
        notes.append("known gap")
    notes += [f"no case tells it from its twin {name}" for name, case in check.result.twins.items() if case is None]
    return str(check.result.reason) + "".join(f" [{note}]" for note in notes)


def uncaught(suite: SuiteResult) -> list[str]:
    """Without those that are within a tolerance, which the table counts."""
    tolerated = suite.tolerated & suite.known_gaps.keys()
    cases = (case for case in suite.uncaught if case not in tolerated)
    return [f"{case} [known gap]" if case in suite.known_gaps else case for case in cases]


def by_kind(findings: Iterable[Finding]) -> dict[Kind, list[Finding]]:
    """Errors first, notes last."""
    groups: dict[Kind, list[Finding]] = {}
    for finding in sorted(findings, key=lambda each: SEVERITIES.index(each.severity)):
        groups.setdefault(finding.kind, []).append(finding)
    return groups


def finding_text(finding: Finding) -> str:
    remark = finding.facts.remark() if finding.facts else ""
    return f"{finding.headline} {remark}" if remark else finding.headline


def skipped(each: Skipped, base: Path) -> str:
    return f"skipped {relative(each.path, base)}: {each.why}."


def share(figures: PinnedShare) -> str:
    twins, pinned = figures
    return f"{pinned:,} of {count(twins, 'twin')} pinned ({pinned * 100 // twins}%)" if twins else "no twins"


def whole_share(pressure: PressureSection) -> str:
    if not pressure.unmeasured:
        return share(pressure.total)
    return f"{share(pressure.total)}; {count(len(pressure.unmeasured), 'check')} not measured"


def agreement(figures: Agreement) -> str:
    named = [f"{name} undefined" if value is None else f"{name} {value:.2f}" for name, value in figures.figures.items()]
    return ", ".join(named) + (f" ({figures.why_undefined})" if figures.why_undefined else "")


def rate(figures: Rate) -> str:
    interval = figures.interval
    return f"{figures.count}/{figures.of}" + (f" ({interval[0]:.0%} to {interval[1]:.0%})" if interval else "")


def judge_role(judge: Scorecard) -> str:
    role = "decides" if judge.decides else judge.excluded or "doesn't decide"
    return f"{judge.kind}, {role}"


def review_status(review: ReviewSection) -> str:
    if not review.accepted:
        return f"not accepted: {review.summary}"
    return f"accepted: {review.summary}" + ("" if review.signatures_checked else " (signatures not checked)")
