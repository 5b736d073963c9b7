"""What makes a run red, read from a suite's report. pytest's items and `validate` share it."""

from __future__ import annotations

from typing import NamedTuple

from .._base.text import count, listed
from .._base.values import Json
from .._documents.source import with_line

SECTION_ITEMS = {"pressure": "pressure", "review": "reviewed"}
CLOSED_GAP = "stale-xfail"
_LISTED = 25


class Outcome(NamedTuple):
    """An item passes when it has no `failure`. With an `excuse`, the failure is an xfail."""

    failure: str | None = None
    excuse: str | None = None
    skip: str | None = None


def errors_outcome(path: str, errors: list[Json], consequence: str) -> Outcome:
    if not errors:
        return Outcome()
    lines = (f"{with_line(error['file'], error['line'])}: {error['message']}" for error in errors)
    return Outcome(f"{path} has {count(len(errors), 'error')}{consequence}:{listed(lines, 500)}")


def suite_items(header: Json) -> list[str]:
    expected = ["expected"] if header["expected"] is not None else []
    return ["all-bad-caught", "findings", *expected, *(SECTION_ITEMS[name] for name in header["sections"])]


def suite_outcome(item: str, report: Json, header: Json) -> Outcome:
    gate = {"all-bad-caught": _caught, "findings": _findings, "expected": _expected, "pressure": _pressure}
    return review_outcome(report.get("review")) if item == "reviewed" else gate[item](report, header)


def failed_items(report: Json, header: Json) -> list[str]:
    """Every failing item but the cases, each of which also fails its check's verdict."""
    failed = []
    for check in header["checks"]:
        if result := report["checks"].get(check["id"]):
            is_trusted = result["verdict"] == "trusted"
            if bool(check["xfail"]) if is_trusted else not result["xfail"]:
                failed.append(f"{check['id']}::verdict")
            if not check["xfail"]:
                failed += [f"{check['id']}::twin[{name}]" for name, case in result.get("twins", {}).items() if not case]
    outcomes = {item: suite_outcome(item, report, header) for item in suite_items(header)}
    return failed + [f"suite[{item}]" for item, outcome in outcomes.items() if outcome.failure and not outcome.excuse]


def _caught(report: Json, header: Json) -> Outcome:
    uncaught = [case for case, caught in report["caught"].items() if not caught]
    if not uncaught:
        return Outcome()
    unexcused = [case for case in uncaught if case not in report["known_gaps"]]
    shown = unexcused or uncaught
    killers: dict[str, list[str]] = {case: [] for case in shown[:_LISTED]}
    for check, result in report["checks"].items():
        for case in killers.keys() & set(result["killed"]):
            killers[case].append(check)
    notes = {
        case: f" (only {', '.join(checks)} kills it, and that fails good work)"
        for case, checks in killers.items()
        if checks
    }
    places = {
        case: with_line(file, line)
        for file, line, cases in header["bad_places"]
        for case in killers.keys() & set(cases)
    }
    lines = (f"{places.get(case)}: {case}{notes.get(case, '')}" for case in shown)
    return Outcome(
        f"No check catches {count(len(shown), 'bad case')}:{listed(lines)}\n"
        "Add or tighten a check so that each of these fails. To keep one as a known gap, give it `xfail: REASON`.",
        None if unexcused else report["known_gaps"][uncaught[0]],
    )


def _findings(report: Json, header: Json) -> Outcome:
    failing = [each for each in report["findings"] if each["severity"] in ("error", header["fail_on"])]
    if not failing:
        return Outcome()
    lines = (
        f"{with_line(each['file'], each['line'])}: {each['severity']} {each['kind']}: "
        + (f"{each['check']}: " if each["check"] else "")
        + each["message"]
        for each in failing
    )
    waivable = any(each["severity"] != "error" for each in failing)
    advice = (
        "\nFix each one, or excuse a warning under `waivers` with its `finding` and a `reason`." if waivable else ""
    )
    return Outcome(f"{count(len(failing), 'finding')} to act on:{listed(lines)}{advice}")


def _expected(report: Json, header: Json) -> Outcome:
    differences = report.get("expected", {}).get("differences")
    if not differences:
        return Outcome()
    return Outcome(
        f"The recomputed figures differ from `expected` in {header['path']}:{listed(differences)}\n"
        "If the change is intended, update `expected`. If not, a check or an example has drifted."
    )


def _pressure(report: Json, header: Json) -> Outcome:
    least = header["min_pinned"]
    if least is None or "pressure" not in report:
        return Outcome()
    twins, pinned = report["pressure"]["twins"], report["pressure"]["pinned"]
    if not twins:
        return Outcome(
            f"There are no twins, so {least:g}% of them can't be pinned. Declare `twins` for the Python checks."
        )
    if pinned * 100 >= least * twins:
        return Outcome()
    return Outcome(
        f"The examples pin {pinned} of {count(twins, 'twin')} ({pinned * 1000 // twins / 10:g}%), below the "
        f"required {least:g}%. A check could lose each of the other clauses, and no example would notice.\n"
        "`checks-of-checks suggest` writes the missing cases; the summary has the whole command."
    )


def review_outcome(review: Json) -> Outcome:
    if review is None or review["accepted"]:
        return Outcome()
    return Outcome(
        f"The suite is not reviewed: {review['summary']}.{listed(review['notes'])}\n"
        "Someone who wrote neither the checks nor the examples records a review with `checks-of-checks review`."
    )
