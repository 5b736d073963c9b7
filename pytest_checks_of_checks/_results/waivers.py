"""Applying a suite's waivers to its findings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from .._base.paths import is_under, parse_path, parse_pointer
from .._base.values import Steps
from .._findings.finding import Finding
from .._findings.kinds import Kind
from .._model.annotations import Waiver


class WaivedFinding(NamedTuple):
    finding: Finding
    waiver: Waiver


def field_shape(steps: Steps) -> Steps:
    """A path with every index as 0, so that `items[0].name` stands for the name of every item."""
    return tuple(0 if isinstance(step, int) else step for step in steps)


def _excuses(waiver: Waiver, finding: Finding) -> bool:
    if finding.kind is not waiver.kind or finding.severity == "error":
        return False
    if waiver.check is not None and waiver.check != finding.check:
        return False
    if waiver.path is None:
        return True
    if finding.path is None:
        return False
    # A finding's path comes from a document, where "*" is a key like any other.
    path = finding.path
    steps = parse_pointer(path) if path.startswith("/") else parse_path(path.replace("*", "\0"))
    return is_under(field_shape(steps), field_shape(parse_path(waiver.path)))


def waiver_of(finding: Finding, waivers: Sequence[Waiver]) -> Waiver | None:
    return next((waiver for waiver in waivers if _excuses(waiver, finding)), None)


def apply_waivers(findings: Sequence[Finding], waivers: Sequence[Waiver]) -> tuple[list[Finding], list[WaivedFinding]]:
    """The findings that stand, and those that are waived."""
    standing, waived = [], []
    for finding in findings:
        if waiver := waiver_of(finding, waivers):
            waived.append(WaivedFinding(finding, waiver))
        else:
            standing.append(finding)
    return standing, waived


def unused_waivers(
    findings: Sequence[Finding], waivers: Sequence[Waiver], looked_for: Collection[Kind]
) -> Iterator[Finding]:
    """`looked_for` are the optional kinds that this run looked for."""
    for waiver in waivers:
        was_looked_for = not waiver.kind.is_optional or waiver.kind in looked_for
        if was_looked_for and not any(_excuses(waiver, finding) for finding in findings):
            message = f"this waiver of {waiver.kind.word} excuses nothing. Remove it."
            yield Finding(Kind.UNUSED_WAIVER, message, waiver.position, waiver.check)
