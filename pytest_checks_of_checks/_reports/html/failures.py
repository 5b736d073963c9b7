"""Why a suite did not pass: each failing item, with what to do about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..._base.text import count
from ..._results.check_result import Ground
from ..._results.gates import FINDINGS_ITEM
from ..._results.suite_result import RanCheck, SuiteResult

_NEXT_STEPS = {
    Ground.KILLS_NOTHING: "Add a mutation or a known-bad example that has this check among its `targets`.",
    Ground.DEAD_ARGUMENT: "Correct the path under `bind`, or add an example that has it.",
    Ground.NO_PANEL: "Record answers that agree, from judges who are not authors, with `checks-of-checks judge`.",
}
#: The section of the page that tells more of each gate.
_SECTIONS = {"suite[pressure]": "pressure", "suite[review]": "review", f"suite[{FINDINGS_ITEM}]": "findings"}


@dataclass(frozen=True)
class Failure:
    item: str
    headline: str
    details: Sequence[str] = ()
    next_step: str = ""
    #: The check whose verdict is the cause. The page shows its reason, with links.
    check: RanCheck | None = None
    uncaught: Sequence[str] = ()
    section: str = ""


def failures_of(suite: SuiteResult, checks: Sequence[RanCheck]) -> list[Failure]:
    """The messages of a check's own items aren't used, since their paths depend on where the run was started."""
    own = {each.item: each for check in checks for each in _of_check(suite, check) if each.item in suite.failures}
    gates = [_of_gate(suite, item, message) for item, message in suite.failures.items() if item not in own]
    return [*own.values(), *gates]


def _of_check(suite: SuiteResult, check: RanCheck) -> Iterator[Failure]:
    item, result = f"{check.id}::verdict", check.result
    if result.verdict == "trusted":
        yield Failure(item, f"{check.id} is trusted, so its known gap has closed.", next_step="Remove its `xfail`.")
    else:
        yield Failure(item, f"{check.id}: {result.reason}", next_step=_next_step(check), check=check)
    for name in result.twins:
        yield Failure(
            f"{check.id}::twin[{name}]",
            f"No case tells {check.id} from its broken twin {name}.",
            next_step="Add a case that the check fails and the twin passes.",
        )


def _next_step(check: RanCheck) -> str:
    troubles = check.evidence.troubles.values() if check.evidence else ()
    of_cases = (trouble.next_step for trouble in troubles if not trouble.excuse)
    return _NEXT_STEPS.get(check.result.reason.ground) or next(of_cases, "")


def _of_gate(suite: SuiteResult, item: str, message: str) -> Failure:
    if item == "suite[all-bad-caught]":
        cases = [case for case in suite.uncaught if case not in suite.known_gaps]
        next_step = "Add or tighten a check so that each fails. To keep one as a known gap, give it `xfail: REASON`."
        return Failure(item, f"No check catches {count(len(cases), 'bad case')}:", next_step=next_step, uncaught=cases)
    headline, *details = message.split("\n")
    if item == f"suite[{FINDINGS_ITEM}]" and suite.header.fail_on == "warning":
        headline = f"This run fails on warnings (`--checks-fail-on=warning`). {headline}"
    return Failure(item, headline, details, section=_SECTIONS.get(item, ""))
