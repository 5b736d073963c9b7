"""Which failures are known gaps: predicted by `expected`, or marked with `xfail`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._model.annotations import Expected
from .check_result import CheckResult, Ground
from .parts import SuiteHeader

PREDICTED = "predicted by `expected`"
TOLERATED = "within tolerance"
_ABOUT_CASES = (Ground.CRASHES, Ground.UNSTABLE, Ground.MISSES, Ground.MISSES_TOO_MANY, Ground.WRONG_REASON)


class Excuses:
    def __init__(self, header: SuiteHeader) -> None:
        self._expected = header.expected or Expected()
        self._checks = {check.id: check for check in header.checks}
        self._cases = {case: gap.reason for gap in header.gaps for case in gap.cases}

    def _predicts_verdict(self, check: str, result: CheckResult) -> bool:
        return self._expected.verdicts.get(check) == result.verdict

    def of_case(self, check: str, result: CheckResult, case: str, *, good: bool) -> str | None:
        if reason := self._checks[check].xfail or self._cases.get(case):
            return reason
        if case in result.tolerated:
            return TOLERATED
        if case in result.errors or case in result.unstable:
            return None  # `expected` has no figure that could predict a crash
        passes_good = self._expected.summary.get(check, {}).get("passes_good")
        if good and passes_good is not None:
            predicted = passes_good == result.passes_good
        elif not good and self._expected.targeted_missed is not None:
            predicted = f"{case}:{check}" in self._expected.targeted_missed
        else:
            predicted = self._predicts_verdict(check, result)
        return PREDICTED if predicted else None

    def of_verdict(self, check: str, result: CheckResult) -> str | None:
        if result.verdict == "trusted":
            return None
        if reason := self._checks[check].xfail:
            return reason
        troubles = {*result.errors, *result.unstable}
        if self._predicts_verdict(check, result) and troubles <= self._cases.keys():
            return PREDICTED
        if result.reason.ground not in _ABOUT_CASES or not (result.killed or result.missed):
            return None
        causes = [*(case for case in result.missed if case not in result.tolerated), *sorted(troubles)]
        return self._cases[causes[0]] if set(causes) <= self._cases.keys() else None

    def of_uncaught(self, uncaught: Sequence[str], results: Mapping[str, CheckResult]) -> dict[str, str]:
        """A case is also excused when each check that was meant to catch it is a known gap, or tolerates it."""
        excused = {}
        for case, checks in self._meant_to_catch(uncaught, results).items():
            gaps = [reason for check in checks if (reason := self._of_miss(check, case, results))]
            if self._expected.caught.get(case) is False:
                excused[case] = PREDICTED
            elif case in self._cases:
                excused[case] = self._cases[case]
            elif gaps and len(gaps) == len(checks):
                excused[case] = gaps[0]
        return excused

    def _of_miss(self, check: str, case: str, results: Mapping[str, CheckResult]) -> str | None:
        return self._checks[check].xfail or (TOLERATED if case in results[check].tolerated else None)

    def _meant_to_catch(self, cases: Sequence[str], results: Mapping[str, CheckResult]) -> dict[str, list[str]]:
        """A case's targets. Without any, the checks that didn't plainly pass it."""
        meant: dict[str, list[str]] = {case: [] for case in cases}
        for check in self._checks.values():
            for case in meant.keys() & check.targets:
                meant[case].append(check.id)
        if untargeted := {case for case, checks in meant.items() if not checks}:
            for name, result in results.items():
                for case in untargeted & {*result.killed, *result.errors, *result.unstable, *result.unanswered}:
                    meant[case].append(name)
        return meant
