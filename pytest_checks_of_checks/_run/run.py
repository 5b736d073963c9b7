"""One run over some suites, whichever door it came in by: pytest, a command or the library."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from .._base.values import Json
from .._documents.source import relative
from .._evaluation.interpreter import SecondInterpreter
from .._loading.discovery import Entry
from .._loading.workspace import Workspace
from .._results.assembly import assemble, bare_header
from .._results.evaluation import Evaluation, Options, Share, unshared
from .self_test import self_test

if TYPE_CHECKING:
    from .._analyses.pressure.pinning import Progress


class Run:
    def __init__(self, workspace: Workspace, options: Options, share: Share = unshared) -> None:
        self_test()
        self.workspace, self.options = workspace, options
        self._share = share
        self._interpreter = SecondInterpreter()
        self._evaluations: dict[Path, Evaluation] = {}

    def close(self) -> None:
        self._interpreter.close()

    def shown(self, path: Path) -> str:
        return relative(path, self.workspace.base)

    def evaluation(self, entry: Entry) -> Evaluation | None:
        """None for a suite that has errors."""
        if entry.path not in self._evaluations:
            suite = self.workspace.load(entry).suite
            if suite is None:
                return None
            self._evaluations[entry.path] = Evaluation(
                suite, self.workspace.base, self.options, self._interpreter, self._share
            )
        return self._evaluations[entry.path]

    def header(self, entry: Entry) -> Json:
        if evaluation := self.evaluation(entry):
            return evaluation.header
        return bare_header(self.shown(entry.path), self.errors(entry, self.workspace.base))

    def errors(self, entry: Entry, base: Path) -> list[Json]:
        """Of a suite or a set, file by file and top to bottom."""
        errors = self.workspace.load(entry).errors if entry.kind == "suite" else self.workspace.errors_of_set(entry)
        unique = {
            (each["file"], each["line"] or 0, each["message"]): each for each in (e.as_json(base) for e in errors)
        }
        return [unique[key] for key in sorted(unique, key=lambda key: key[:2])]

    def stray_set(self, entry: Entry) -> Json:
        """What the report says of a set that no suite of the project answers for; else None."""
        if self.workspace.suites_of(entry):
            return None
        return {"path": self.shown(entry.path), "findings": self.errors(entry, self.workspace.base)}

    def sections(self, evaluation: Evaluation, names: Collection[str], progress: Progress = iter) -> dict[str, Json]:
        sections = {}
        if "pressure" in names:
            from .._analyses.pressure.section import pressure_section

            sections["pressure"] = evaluation.once(
                "pressure", lambda: pressure_section(evaluation, progress), shared=True
            )
        if "review" in names:
            from .._analyses.review.section import review_section

            sections["review"] = evaluation.once(
                "review", lambda: review_section(evaluation.suite, self.options.allowed_signers)
            )
        return sections

    def report(self, entry: Entry, progress: Progress = iter) -> Json:
        evaluation = self.evaluation(entry)
        if evaluation is None:
            return assemble(self.header(entry), {}, {})
        return evaluation.report(self.sections(evaluation, evaluation.header["sections"], progress))
