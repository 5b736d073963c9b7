"""The one assembler: a suite's report from plain parts, whichever process computed them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from .._base.text import shorten, some
from .._base.values import Json
from . import gates
from .excuses import Excuses, catches
from .expected import differences
from .waivers import apply_waivers, finding_at

FORMAT = "checks-of-checks.report.v1"


def bare_header(path: str, errors: list[Json] | None = None) -> Json:
    """For a suite that has errors, or that nothing was heard of."""
    return {"path": path, "errors": errors or [], "checks": None}


def assemble(header: Json, parts: Mapping[str, Json], sections: Mapping[str, Json]) -> Json:
    """`parts` are the checks that ran, by id; `sections` are pressure and review, where they ran."""
    report: dict[str, Json] = {"path": header["path"], "status": "invalid" if header["errors"] else "partial"}
    report.update(passed=False, validation=None, checks={}, caught={}, findings=header["errors"], waived=[])
    if header["checks"] is None:
        return report
    ran = [check for check in header["checks"] if check["id"] in parts]
    results = {check["id"]: parts[check["id"]]["result"] for check in ran}
    all_ran, excuses = len(ran) == len(header["checks"]), Excuses(header)
    killed = {case for result in results.values() if catches(result) for case in result["killed"]}
    caught = {case: case in killed for case in header["bad_cases"] if all_ran or case in killed}
    uncaught = [case for case, is_caught in caught.items() if not is_caught]
    report.update(
        status="complete" if all_ran and sections.keys() >= set(header["sections"]) else "partial",
        validation=_validation(header, results, uncaught) if all_ran else None,
        checks={
            check["id"]: {
                **results[check["id"]],
                **{key: check[key] for key in ("method", "stage", "why", "line")},
                "xfail": excuses.of_verdict(check["id"], results[check["id"]]),
            }
            for check in ran
        },
        caught=caught,
        ref=header["ref"],
        sets=header["sets"],
        not_run=[check["id"] for check in header["checks"] if check["id"] not in parts]
        + [f"suite[{gates.SECTION_ITEMS[name]}]" for name in header["sections"] if name not in sections],
        known_gaps=excuses.of_uncaught(uncaught, results),
    )
    findings = [*header["findings"], *(each for check in ran for each in parts[check["id"]]["findings"])]
    findings += _known_failures(header, report, all_ran)
    if all_ran:
        findings += _advisory_catches(header, report)
        if header["expected"] is not None:
            report["expected"] = {"differences": list(differences(header["expected"], results, caught))}
    findings += sections["pressure"]["findings"] if "pressure" in sections else []
    report["findings"], report["waived"] = apply_waivers(
        findings, header["waivers"], complete=all_ran, sections=sections
    )
    if "pressure" in sections:
        _add_pressure(report, sections["pressure"])
    if "review" in sections:
        report["review"] = sections["review"]
    report["failed"] = gates.failed_items(report, header)
    report["passed"] = report["status"] == "complete" and not report["failed"]
    if "evidence" in header:
        report["evidence"] = {**header["evidence"], "rows": {name: parts[name]["evidence"] for name in results}}
    return report


def _validation(header: Json, results: Mapping[str, Json], uncaught: list[str]) -> Json:
    """The pack's check-validation template, cut to its caps."""

    def cut(names: list[str]) -> list[str]:
        return [shorten(name, 80) for name in names[:50]]

    validation = {
        "suite_ref": shorten(header["path"], 300),
        "example_set_ref": shorten(", ".join(header["sets"]), 300),
        "summary": [
            {
                "check_id": shorten(check, 60),
                "passes_good": result["passes_good"],
                "good_total": result["good_total"],
                "kills": len(result["killed"]),
                "targeted_mutations_missed": cut(result["missed"]),
            }
            for check, result in results.items()
        ],
        "verdicts": [
            {"check_id": shorten(check, 60), "verdict": result["verdict"], "reason": shorten(result["reason"], 300)}
            for check, result in results.items()
        ],
        "uncaught_bad": cut(uncaught),
        "repeat_identical": not any(result["unstable"] for result in results.values()),
    }
    judged = [
        {"check_id": shorten(check, 60), "agreement": shorten(_agreement(result), 200)}
        for check, result in results.items()
        if "judges" in result
    ]
    return {**validation, "judgment_checks": judged[:20]} if judged else validation


def _agreement(result: Json) -> str:
    if result["reason"].startswith("panel:"):
        return str(result["reason"])
    deciders = [f"{judge['name']} ({judge['kind']})" for judge in result["judges"] if judge["decides"]]
    return f"agreed on every case by {some(deciders)}"


def _known_failures(header: Json, report: Json, all_ran: bool) -> Iterator[Json]:
    checks = report["checks"]
    for check in header["checks"]:
        result = checks.get(check["id"])
        if result and result["xfail"]:
            message = f"{result['verdict']} is a known gap: {result['xfail']}"
            yield finding_at(check, "known-failure", message, check=check["id"])
    if not all_ran:
        return
    troubled = {case for each in checks.values() for case in (*each["missed"], *each["errors"], *each["unstable"])}
    for gap in header["gaps"]:
        if still_open := [case for case in gap["cases"] if case in troubled or not report["caught"][case]]:
            yield finding_at(gap, "known-failure", f"{some(still_open)} is a known gap: {gap['reason']}")
        else:
            message = f"{gap['name']} is now caught, so the gap has closed. Remove its `xfail` ({gap['reason']})."
            yield {**finding_at(gap, gates.CLOSED_GAP, message, severity="error"), "cases": gap["cases"]}
    marked = {case for gap in header["gaps"] for case in gap["cases"]}
    if others := [case for case in report["known_gaps"] if case not in marked]:
        yield finding_at(header, "known-failure", f"nothing catches {some(others)}: {report['known_gaps'][others[0]]}")


def _advisory_catches(header: Json, report: Json) -> Iterator[Json]:
    catching = {name: each for name, each in report["checks"].items() if catches(each)}
    advisory = [check for check in header["checks"] if check["stage"] == "advisory" and check["id"] in catching]
    gated = {case for each in catching.values() if advisory and each["stage"] == "gating" for case in each["killed"]}
    for check in advisory:
        if cases := [case for case in catching[check["id"]]["killed"] if case not in gated]:
            message = f"only advisory checks kill {some(cases)}, so such output would get through."
            yield finding_at(check, "caught-only-by-advisory", message, check=check["id"])


def _add_pressure(report: Json, section: Json) -> None:
    shares = {name: dict(share) for name, share in section["checks"].items()}
    statuses = {}
    for finding in report["waived"]:
        if finding["kind"] == "unpinned-clause":
            shares[finding["check"]]["twins"] -= 1
        elif finding["kind"] == "uncovered-field":
            statuses[finding["path"]] = finding.get("as", "out-of-scope")
    report["pressure"] = {key: sum(share[key] for share in shares.values()) for key in ("twins", "pinned")}
    report["pressure_by_check"] = shares
    report["coverage"] = {path: statuses.get(path, status) for path, status in section["coverage"].items()}
    report["crash_search"] = section["crash_search"]


def whole_report(suites: list[Json], stray_sets: list[Json], *, interrupted: bool = False) -> Json:
    suites = sorted(suites, key=lambda suite: suite["path"])
    passed = bool(suites) and all(suite["passed"] for suite in suites) and not stray_sets and not interrupted
    return {
        "format": FORMAT,
        "passed": passed,
        "suites": suites,
        "stray_sets": sorted(stray_sets, key=lambda each: each["path"]),
    }
