"""The report as one HTML file that needs no network."""

from __future__ import annotations

import base64
import hashlib
import json
from pathlib import Path

import jinja2

from .._analyses.pressure.section import PressureSection
from .._analyses.review.section import ReviewSection
from .._base.text import printable
from .._base.values import Json
from .._findings.kinds import Kind
from .._results.evidence import CaseEvidence, RowEvidence, Splice
from .._results.suite_result import RanCheck, RunResult, SuiteResult
from . import phrases

_ASSETS = Path(__file__).parent / "assets"


def _inert(value: object) -> object:
    return printable(value) if type(value) is str else value


def _script_data(value: Json) -> str:
    """JSON that can't end its script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def render_html(run: RunResult) -> str:
    style, script, template = (
        (_ASSETS / name).read_text("utf-8") for name in ("report.css", "report.js", "report.html")
    )
    environment = jinja2.Environment(
        autoescape=True, finalize=_inert, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string(template).render(
        report=run,
        identity=id,
        waiver_reasons=lambda suite: {id(finding): waiver.reason for finding, waiver in suite.waived},
        Kind=Kind,
        PressureSection=PressureSection,
        ReviewSection=ReviewSection,
        phrases=phrases,
        matrix=lambda suite: _script_data(_matrix(suite)),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _matrix(suite: SuiteResult) -> Json:
    """What the page's script draws."""
    cases = suite.header.evidence or ()
    first_bad = len(cases) - len(suite.caught)
    return {
        "checks": [_matrix_row(check, check.evidence) for check in suite.checks if check.evidence],
        "cases": [_matrix_case(case) for case in cases],
        "uncaught": [first_bad + index for index, caught in enumerate(suite.caught.values()) if not caught],
    }


def _matrix_row(check: RanCheck, row: RowEvidence) -> Json:
    return {"id": check.id, "why": printable(check.header.why), "verdict": check.result.verdict, **vars(row)}


def _matrix_case(case: CaseEvidence) -> Json:
    entry: dict[str, Json] = {"id": case.id, "kind": case.kind, "place": case.place}
    if case.why:
        entry["why"] = case.why
    if case.base is None:
        return {**entry, "lines": case.lines}
    return {
        **entry,
        "base": case.base,
        "splice": case.edit if isinstance(case.edit, Splice) else None,
        "change": case.change,
    }
