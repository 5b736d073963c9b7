"""One suite in one run: each row computed once, on first need, and the plain parts made from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from .._base.values import Json
from .._documents.source import Place, relative
from .._evaluation.interpreter import SecondInterpreter
from .._evaluation.rows import compute_row
from .._model.row import NOT_ASKED, Row
from .._model.suite import Check, Label, LoadedSuite, beside
from .assembly import assemble
from .trust import decide
from .warnings import row_warnings, suite_warnings

#: Gives the value for a key, computing it unless another process of the run has.
Share: TypeAlias = Callable[[str, Callable[[], Any]], Any]


def unshared(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


@dataclass(frozen=True)
class Options:
    fail_on: str = "error"
    pressure: bool = False
    min_pinned: float | None = None
    require_review: bool = False
    allowed_signers: Path | None = None
    #: Whether parts carry the documents and violations that the HTML report shows.
    evidence: bool = False

    @staticmethod
    def of(parsed: Any, prefix: str, allowed_signers: Path | None, *, evidence: bool) -> Options:
        """From pytest's or a command's parsed options, whose names differ only in their prefix."""
        fail_on, pressure, min_pinned, review = (
            getattr(parsed, prefix + name) for name in ("fail_on", "pressure", "min_pinned", "require_review")
        )
        return Options(
            fail_on or "error", pressure or min_pinned is not None, min_pinned, review, allowed_signers, evidence
        )


class Evaluation:
    def __init__(
        self,
        suite: LoadedSuite,
        base: Path,
        options: Options,
        interpreter: SecondInterpreter,
        share: Share = unshared,
    ) -> None:
        self.suite, self.base, self.options = suite, base, options
        self._interpreter, self._share = interpreter, share
        self._kept: dict[str, Any] = {}

    def once(self, key: str, compute: Callable[[], Any], *, shared: bool = False) -> Any:
        if key not in self._kept:
            self._kept[key] = self._share(f"{self.suite.path}::{key}", compute) if shared else compute()
        return self._kept[key]

    def row(self, check: Check) -> Row:
        row: Row = self.once(f"row {check.id}", lambda: compute_row(self.suite, check, self._interpreter), shared=True)
        return row

    def result(self, check: Check) -> Json:
        return self.once(f"result {check.id}", lambda: self._result(check))

    def _result(self, check: Check) -> Json:
        suite, row = self.suite, self.row(check)
        result = decide(suite, check, row)
        if row.twins:
            result["twins"] = row.twins
        if row.panel:
            unanswered = [suite.cases[index].id for index in suite.cases_of(check) if row.cells[index] == NOT_ASKED]
            result.update(judges=row.panel["judges"], agreement=row.panel["agreement"], unanswered=unanswered)
        return result

    def part(self, check: Check) -> Json:
        """All that the assembler needs of one check."""
        return self.once(f"part {check.id}", lambda: self._part(check))

    def _part(self, check: Check) -> Json:
        findings = [each.as_json(self.base) for each in row_warnings(self.suite, check, self.row(check))]
        part = {"result": self.result(check), "findings": findings}
        if self.options.evidence:
            from .evidence import row_evidence

            part["evidence"] = row_evidence(self.suite, check, self.row(check))
        return part

    def report(self, sections: Mapping[str, Json] | None = None) -> Json:
        sections = sections or {}
        return self.once(
            f"report {sorted(sections)}",
            lambda: assemble(self.header, {check.id: self.part(check) for check in self.suite.checks}, sections),
        )

    def _located(self, place: Place) -> Json:
        return {"file": relative(place.source.path, self.base), "line": place.line}

    @cached_property
    def header(self) -> Json:
        """All that the assembler needs of the suite itself."""
        suite, options = self.suite, self.options
        by_label: dict[Label, list[str]] = {}
        for case in suite.cases[len(suite.good) :]:
            by_label.setdefault(case.label, []).append(case.id)
        has_reviews = beside(suite.path, suite.stem, "reviews").exists()
        asked = {"pressure": options.pressure, "review": options.require_review or has_reviews}
        header = {
            "path": relative(suite.path, self.base),
            **self._located(suite.place),
            "errors": [],
            "ref": suite.ref,
            "sets": [relative(each.place.source.path, self.base) for each in suite.sets],
            "checks": [self._check_header(check) for check in suite.checks],
            "bad_cases": [case.id for case in suite.cases[len(suite.good) :]],
            "bad_places": [[*self._located(label.place).values(), cases] for label, cases in by_label.items()],
            "gaps": [
                {
                    "name": label.name if label.operator else group[0],
                    "reason": label.xfail,
                    "cases": group,
                    **self._located(label.place),
                }
                for label, cases in by_label.items()
                if label.xfail
                # A mutation is one gap. Each file or row of a known-bad entry is its own.
                for group in ([cases] if label.operator else [[case] for case in cases])
            ],
            "expected": suite.expected,
            "waivers": [{**waiver, **self._located(place)} for place, waiver in suite.waivers],
            "findings": [finding.as_json(self.base) for finding in suite_warnings(suite)],
            "sections": [name for name, is_asked in asked.items() if is_asked],
            "fail_on": options.fail_on,
            "min_pinned": options.min_pinned,
        }
        if options.evidence:
            from .evidence import case_evidence

            header["evidence"] = case_evidence(suite, self.base)
        return header

    def _check_header(self, check: Check) -> Json:
        return {
            "id": check.id,
            "method": "judgment" if check.rule is None else "deterministic",
            "stage": "gating" if check.gating else "advisory",
            "why": check.why,
            "xfail": check.xfail,
            "targets": [self.suite.cases[index].id for index in self.suite.targets_of(check)],
            **self._located(check.place),
        }
