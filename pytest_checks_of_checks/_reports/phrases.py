"""Wording that the terminal, Markdown and HTML reports share."""

from __future__ import annotations

from collections import Counter

from .._base.text import count, show
from .._base.values import Json

VERDICT_MARKS = {"trusted": "✓", "revise": "△", "reject": "✗"}
NO_HYPOTHESIS = "The crash search didn't run: it needs the extra `hypothesis` (pip install hypothesis)."


def outcome(report: Json) -> str:
    if not report["passed"]:
        return "did not pass"
    has_gaps = any(
        suite["known_gaps"] or any(each["xfail"] for each in suite["checks"].values()) for suite in report["suites"]
    )
    return "passed, with known gaps" if has_gaps else "passed"


def tally(suite: Json) -> str:
    verdicts = Counter(check["verdict"] for check in suite["checks"].values())
    parts = [f"{verdicts[verdict]} {verdict}" for verdict in VERDICT_MARKS if verdicts[verdict]]
    if suite["status"] == "invalid":
        return f"{count(len(suite['findings']), 'error')}, so no verdicts"
    if suite["status"] == "partial":
        parts.append(f"partial ({len(suite['not_run'])} not run)" if suite.get("not_run") else "not run")
    return ", ".join(parts)


def reason(check: Json) -> str:
    notes = (["advisory"] if check["stage"] == "advisory" else []) + (["known gap"] if check["xfail"] else [])
    unpinned = [name for name, case in check.get("twins", {}).items() if case is None]
    notes += [f"no case tells it from its twin {name}" for name in unpinned]
    return str(check["reason"]) + "".join(f" [{note}]" for note in notes)


def uncaught(suite: Json) -> list[str]:
    gaps = suite.get("known_gaps", {})
    return [case + (" [known gap]" if case in gaps else "") for case, caught in suite["caught"].items() if not caught]


def by_kind(findings: list[Json]) -> dict[str, list[Json]]:
    """Errors first, notes last."""
    groups: dict[str, list[Json]] = {}
    for finding in sorted(findings, key=lambda each: ("error", "warning", "note").index(each["severity"])):
        groups.setdefault(finding["kind"], []).append(finding)
    return groups


def finding_text(finding: Json) -> str:
    text = f"{finding['check']}: {finding['message']}" if finding["check"] else finding["message"]
    if finding["kind"] == "unpinned-clause":
        return f"{text} {_witness(finding['witness'])}"
    return str(text)


def _witness(witness: Json) -> str:
    if witness is None:
        return "No witness was found."
    operator = witness["operator"]
    detail = f" to {show(operator['value'], 60)}" if "value" in operator else ""
    detail += f" {show(operator['text'], 60)}" if "text" in operator else ""
    return f"Witness: {operator['op']} {operator['path']}{detail} in {witness['applies_to'][0]}"


def share(figures: Json) -> str:
    twins, pinned = figures["twins"], figures["pinned"]
    return f"{pinned:,} of {count(twins, 'twin')} pinned ({pinned * 100 // twins}%)" if twins else "no twins"


def agreement(figures: Json) -> str:
    named = [
        f"{name} {'undefined' if figures[name] is None else format(figures[name], '.2f')}"
        for name in ("alpha", "kappa")
        if name in figures
    ]
    return ", ".join(named) + (f" ({figures['undefined']})" if "undefined" in figures else "")


def rate(figures: Json) -> str:
    interval = figures["interval"]
    return f"{figures['count']}/{figures['of']}" + (f" ({interval[0]:.0%} to {interval[1]:.0%})" if interval else "")


def judge_role(judge: Json) -> str:
    return f"{judge['kind']}, " + ("decides" if judge["decides"] else judge["excluded"] or "doesn't decide")


def review_status(review: Json) -> str:
    unsigned = "" if review["signatures_checked"] or not review["accepted"] else " (signatures not checked)"
    return f"{'accepted' if review['accepted'] else 'not accepted'}: {review['summary']}{unsigned}"
