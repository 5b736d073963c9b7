"""One suite's result, sorted and grouped as the page shows it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from ..._analyses.audit.section import AuditSection, Suspicion
from ..._analyses.pressure.section import PressureSection
from ..._analyses.review.section import ReviewSection
from ..._analyses.since import section as since
from ..._findings.finding import Finding
from ..._findings.kinds import Kind
from ..._loading.discovery import suggested_file
from ..._results.check_result import VERDICTS_BEST_FIRST, Ground
from ..._results.suite_result import RanCheck, SuiteResult
from ..lines import Screen
from ..suspicions import suspicions
from .failures import Failure, failures_of
from .links import Links
from .score_chart import ScoreChart, score_chart
from .twin_groups import CheckTwins, twins_by_check


class Part(NamedTuple):
    """A section of a suite's page. Its template has the same name."""

    name: str
    title: str
    number: int | None = None


class SuiteView:
    def __init__(self, suite: SuiteResult) -> None:
        self.suite, self.header = suite, suite.header
        self.links = Links(suite.header)
        self.pressure = suite.section(PressureSection)
        self.review = suite.section(ReviewSection)
        self.since = suite.section(since.SinceSection)

    @cached_property
    def checks(self) -> list[RanCheck]:
        """Those that fail the run come first, and then the least trusted."""
        return sorted(self.suite.checks, key=self._check_rank)

    def _check_rank(self, check: RanCheck) -> tuple[bool, int, bool]:
        is_red = f"{check.id}::verdict" in self.suite.failures
        is_only_unproven = check.result.reason.ground is Ground.KILLS_NOTHING
        return not is_red, -VERDICTS_BEST_FIRST.index(check.result.verdict), is_only_unproven

    @property
    def rank(self) -> tuple[bool, int, int]:
        """Worst first: a check that is wrong comes before one that is only unproven."""
        suite = self.suite
        counted = suite.checks if suite.passed else [each.check for each in self.failures if each.check]
        untrusted = [check.result for check in counted if check.result.verdict != "trusted"]
        signs = [
            suite.status == "invalid",
            any(result.verdict == "reject" for result in untrusted),
            any(result.reason.ground is not Ground.KILLS_NOTHING for result in untrusted),
            bool(suite.unexcused_uncaught),
            bool(untrusted),
            self.is_untested,
            True,
        ]
        return suite.passed, signs.index(True), -len(self.changes) - len(self.suspicions)

    @property
    def is_untested(self) -> bool:
        return any(each.kind is Kind.UNTESTED for each in self.header.findings)

    @property
    def standing(self) -> Literal["failed", "untested", "passed"]:
        if not self.suite.passed:
            return "failed"
        return "untested" if self.is_untested else "passed"

    @cached_property
    def failures(self) -> list[Failure]:
        return failures_of(self.suite, self.checks)

    @property
    def trusted(self) -> int:
        return sum(check.result.verdict == "trusted" for check in self.checks)

    @property
    def caught(self) -> int:
        return sum(self.suite.caught.values())

    @cached_property
    def suspicions(self) -> list[tuple[Finding, Suspicion]]:
        return suspicions(self.suite.findings)

    @cached_property
    def changes(self) -> list[Finding]:
        found = [each for each in self.suite.findings if each.kind in since.KINDS]
        return sorted(found, key=lambda each: (each.severity == "note", since.KINDS.index(each.kind)))

    @cached_property
    def twins(self) -> list[CheckTwins]:
        return twins_by_check(self.pressure, self.checks, self.header.base) if self.pressure else []

    @cached_property
    def score_charts(self) -> list[ScoreChart]:
        return [chart for check in self.checks if (chart := score_chart(self.suite, check))]

    @property
    def judged(self) -> list[RanCheck]:
        return [check for check in self.checks if check.result.panel and check.result.panel.judges]

    @cached_property
    def other_findings(self) -> list[Finding]:
        """Those that no other section shows."""
        return [each for each in self.suite.findings if not self._has_own_section(each)]

    @staticmethod
    def _has_own_section(finding: Finding) -> bool:
        if finding.kind is Kind.UNPINNED_CLAUSE:
            return finding.facts is not None
        return isinstance(finding.facts, Suspicion) or finding.kind in (Kind.UNCOVERED_FIELD, *since.KINDS)

    @cached_property
    def parts(self) -> list[Part]:
        return list(self._parts())

    def _parts(self) -> Iterator[Part]:
        if self.since:
            yield Part("changes", "Changes", len(self.changes))
        if self.suspicions or self.suite.section(AuditSection):
            yield Part("audit", "Audit", len(self.suspicions))
        if self.checks:
            yield Part("verdicts", "Verdicts")
        if self.checks and self.header.evidence:
            yield Part("matrix", "Matrix")
        if self.score_charts:
            yield Part("scores", "Scores")
        if self.pressure:
            yield Part("pressure", "Pressure")
        if self.pressure and self.pressure.coverage:
            yield Part("coverage", "Coverage")
        if self.judged:
            yield Part("judges", "Judges")
        if self.review:
            yield Part("review", "Review")
        if self.other_findings:
            yield Part("findings", "Findings", len(self.other_findings))
        if self.suite.waived:
            yield Part("waived", "Waived", len(self.suite.waived))
        if excused := self.suite.baseline.excused:
            yield Part("baseline", "Baseline", len(excused))

    def command(self, name: str, *options: str) -> str:
        """To be run in the folder that the report's paths are relative to."""
        path = Screen(0, False, self.header.base).argument(self.header.id.address)
        return " ".join(["checks-of-checks", name, path, *options])

    @property
    def suggest_command(self) -> str:
        again = ["--force"] if suggested_file(self.header.id.address).exists() else []
        return self.command("suggest", *again)

    @property
    def has_witnesses(self) -> bool:
        marks = self.pressure.marks if self.pressure else ()
        return any(mark.status == "unpinned" and mark.facts and mark.facts.witness for mark in marks)

    @property
    def has_waived_changes(self) -> bool:
        return any(each.finding.kind in since.KINDS for each in self.suite.waived)

    @property
    def has_untested_changes(self) -> bool:
        return any(each.kind in (Kind.LOOSENED, Kind.TIGHTENED) and each.severity != "note" for each in self.changes)

    @property
    def suggest_since_command(self) -> str:
        assert self.since is not None
        return self.command("suggest", shlex.quote(f"--since={self.since.ref}"))
