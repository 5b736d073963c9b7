"""Applying a suite's waivers to its findings."""

from __future__ import annotations

from collections.abc import Collection

from .._base.paths import parse_path, parse_pointer
from .._base.values import Json, Steps
from .._findings.kinds import WAIVABLE_KINDS


def field_shape(steps: Steps) -> Steps:
    """A path with every index as 0, so that `items[0].name` stands for the name of every item."""
    return tuple(0 if isinstance(step, int) else step for step in steps)


def _excuses(waiver: Json, finding: Json) -> bool:
    if finding["kind"] != waiver["finding"] or finding["severity"] == "error":
        return False
    if waiver.get("check", finding["check"]) != finding["check"]:
        return False
    if "path" not in waiver:
        return True
    if finding["path"] is None:
        return False
    wanted, path = field_shape(parse_path(waiver["path"])), finding["path"]
    # A finding's path comes from a document, where "*" is a key like any other.
    steps = parse_pointer(path) if path.startswith("/") else parse_path(path.replace("*", "\0"))
    return field_shape(steps)[: len(wanted)] == wanted


def apply_waivers(
    findings: list[Json], waivers: list[Json], *, complete: bool, sections: Collection[str]
) -> tuple[list[Json], list[Json]]:
    """The findings that stand, and those that are waived."""
    standing, waived, used = [], [], set()
    for finding in findings:
        matching = [index for index, waiver in enumerate(waivers) if _excuses(waiver, finding)]
        used.update(matching)
        if matching:
            waiver = waivers[matching[0]]
            waived.append({**finding, "reason": waiver["reason"], **({"as": waiver["as"]} if "as" in waiver else {})})
        else:
            standing.append(finding)
    for index, waiver in enumerate(waivers):
        was_looked_for = complete and (not WAIVABLE_KINDS[waiver["finding"]].is_optional or "pressure" in sections)
        if index not in used and was_looked_for:
            message = f"this waiver of {waiver['finding']} excuses nothing. Remove it."
            standing.append(finding_at(waiver, "unused-waiver", message, check=waiver.get("check")))
    return standing, waived


def finding_at(where: Json, kind: str, message: str, *, severity: str = "warning", check: str | None = None) -> Json:
    """A finding at the file and line of something in a header."""
    place = {"file": where["file"], "line": where["line"]}
    return {"kind": kind, "severity": severity, "check": check, "path": None, **place, "message": message}
