"""Which failures are known gaps: predicted by `expected`, or marked with `xfail`.

It reads only a header and results, so that pytest's items and the assembler can't disagree.
"""

from __future__ import annotations

from collections.abc import Mapping

from .._base.values import Json

PREDICTED = "predicted by `expected`"


def catches(result: Json) -> bool:
    """Whether a check's kills count. A panel in dispute is never `reject`, but may fail good work."""
    return bool(result["verdict"] != "reject" and not result["failed_good"])


class Excuses:
    def __init__(self, header: Json) -> None:
        self._expected = header["expected"] or {}
        self._checks = {check["id"]: check["xfail"] for check in header["checks"]}
        self._targets = {check["id"]: check["targets"] for check in header["checks"]}
        self._cases = {case: gap["reason"] for gap in header["gaps"] for case in gap["cases"]}

    def _predicts_verdict(self, check: str, result: Json) -> bool:
        return bool(self._expected.get("verdicts", {}).get(check) == result["verdict"])

    def of_case(self, check: str, result: Json, case: str, *, good: bool) -> str | None:
        if reason := self._checks[check] or self._cases.get(case):
            return str(reason)
        if case in result["errors"] or case in result["unstable"]:
            return None  # `expected` has no figure that could predict a crash
        passes_good = self._expected.get("summary", {}).get(check, {}).get("passes_good")
        if good and passes_good is not None:
            predicted = passes_good == result["passes_good"]
        elif not good and "targeted_missed" in self._expected:
            predicted = f"{case}:{check}" in self._expected["targeted_missed"]
        else:
            predicted = self._predicts_verdict(check, result)
        return PREDICTED if predicted else None

    def of_verdict(self, check: str, result: Json) -> str | None:
        if result["verdict"] == "trusted":
            return None
        if self._checks[check]:
            return str(self._checks[check])
        troubles = {*result["errors"], *result["unstable"]}
        if self._predicts_verdict(check, result) and troubles <= self._cases.keys():
            return PREDICTED
        causes = [*result["missed"], *sorted(troubles)]
        only_cases = result["verdict"] == "revise" and not result["reason"].startswith("panel:")
        if only_cases and causes and (result["killed"] or result["missed"]) and set(causes) <= self._cases.keys():
            return str(self._cases[causes[0]])
        return None

    def of_uncaught(self, uncaught: list[str], results: Mapping[str, Json]) -> dict[str, str]:
        """A case is also excused when each check that was meant to catch it is a known gap."""
        meant: dict[str, list[str]] = {case: [] for case in uncaught}
        for check, targets in self._targets.items():
            for case in meant.keys() & targets:
                meant[case].append(check)
        untargeted = {case for case, checks in meant.items() if not checks}
        for check, result in results.items() if untargeted else ():
            for case in untargeted & {
                *result["killed"],
                *result["errors"],
                *result["unstable"],
                *result.get("unanswered", ()),
            }:
                meant[case].append(check)
        excused = {}
        for case, checks in meant.items():
            if self._expected.get("caught", {}).get(case) is False:
                excused[case] = PREDICTED
            elif case in self._cases:
                excused[case] = self._cases[case]
            elif checks and all(self._checks[check] for check in checks):
                excused[case] = self._checks[checks[0]]
        return excused
