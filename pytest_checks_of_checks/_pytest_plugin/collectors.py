"""The node tree: file > check > case."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from .._base import limits
from .._base.text import printable
from .._base.values import Json
from .._documents.source import Place, relative
from .._evaluation.rows import declared_twins
from .._loading.discovery import Entry
from .._model.suite import Check, LoadedSuite
from .._results import gates
from .._results.evaluation import Evaluation
from .._results.gates import Outcome
from .._run.run import Run
from .items import CheckOutcomes, SuiteItem, escape_id

_SECTIONS = {item: section for section, item in gates.SECTION_ITEMS.items()}
_TOO_MANY = (
    f"This run would make more case items than the limit of {limits.CASE_ITEMS:,}, so it made none.\n"
    "Pass --checks-items=targeted or --checks-items=verdicts; the verdicts and reports are the same."
)


def case_items(suite: LoadedSuite, check: Check, mode: str) -> list[int] | range:
    if mode == "targeted":
        return [index for index, case in enumerate(suite.good) if case.is_for(check)] + suite.targets_of(check)
    return suite.cases_of(check) if mode == "all" else []


class ChecksFile(pytest.File):
    """A suite or an example set."""

    def __init__(self, *, entry: Entry, run: Run, mode: str, **kwargs: Any) -> None:
        """`mode` is that of --checks-items, or "refused" past the limit, or "ignored"."""
        super().__init__(**kwargs)
        self.entry, self.run, self.mode = entry, run, mode
        self.add_marker("checks_of_checks")

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        if self.mode == "ignored":
            return
        entry, place = self.entry, self.entry.place or Place.of_file(self.entry.path)
        yield SuiteItem.from_parent(self, name=f"{entry.kind}[well-formed]", place=place, outcome=self._well_formed)
        evaluation = self.run.evaluation(entry) if entry.kind == "suite" else None
        if evaluation is None:
            return
        if self.mode == "refused":
            yield SuiteItem.from_parent(self, name="suite[item-limit]", place=place, outcome=lambda: Outcome(_TOO_MANY))
        for check in evaluation.suite.checks:
            yield CheckNode.from_parent(self, name=check.id, evaluation=evaluation, check=check, mode=self.mode)
        for name in gates.suite_items(evaluation.header):
            contribution = (
                partial(self._section_contribution, evaluation, _SECTIONS[name]) if name in _SECTIONS else None
            )
            outcome = partial(self._suite_outcome, evaluation, name)
            yield SuiteItem.from_parent(
                self, name=f"suite[{name}]", place=place, outcome=outcome, contribution=contribution
            )

    def _well_formed(self) -> Outcome:
        cwd = self.config.invocation_params.dir
        consequence = ", so it gets no verdicts" if self.entry.kind == "suite" else ""
        return gates.errors_outcome(relative(self.path, cwd), self.run.errors(self.entry, cwd), consequence)

    def _suite_outcome(self, evaluation: Evaluation, name: str) -> Outcome:
        if name == "reviewed":  # it needs no row
            return gates.review_outcome(self.run.sections(evaluation, ["review"])["review"])
        needs_pressure = name == "pressure" or (name == "findings" and self.run.options.fail_on == "warning")
        sections = self.run.sections(evaluation, ["pressure"] if needs_pressure and self.run.options.pressure else [])
        return gates.suite_outcome(name, evaluation.report(sections), evaluation.header)

    def _section_contribution(self, evaluation: Evaluation, section: str) -> Json:
        return {"sections": self.run.sections(evaluation, [section])}


class CheckNode(pytest.Class):
    """A pytest.Class, because that is the only middle level that IDEs show."""

    def __init__(self, *, evaluation: Evaluation, check: Check, mode: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.evaluation, self.check, self.mode = evaluation, check, mode
        self.obj = type(check.id, (), {"__doc__": printable(check.why)})

    def collect(self) -> Iterator[pytest.Item]:
        evaluation, check = self.evaluation, self.check
        outcomes = CheckOutcomes(evaluation, check, self.config.invocation_params.dir)
        for index in case_items(evaluation.suite, check, self.mode):
            case = evaluation.suite.cases[index]
            name = f"{case.kind}[{escape_id(case.id)}]"
            yield SuiteItem.from_parent(self, name=name, place=case.label.place, outcome=partial(outcomes.case, index))
        for name, twin in declared_twins(check).items():
            outcome = partial(outcomes.twin, name)
            yield SuiteItem.from_parent(self, name=f"twin[{escape_id(name)}]", place=twin.place, outcome=outcome)
        yield SuiteItem.from_parent(
            self,
            name="verdict",
            place=check.place,
            outcome=outcomes.verdict,
            contribution=lambda: {"parts": {check.id: evaluation.part(check)}},
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, (self.check.place.line or 1) - 1, self.name
