"""The library: loading a suite, and putting its trusted checks to work on real outputs."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._base.answers import CheckError
from .._base.paths import format_path
from .._base.text import count, listed, printable, printable_lines, some, value_aside
from .._base.values import MISSING, Json, as_json, deep_copy
from .._documents.source import absolute
from .._loading.discovery import Entry
from .._loading.workspace import Workspace
from .._model.suite import Check
from .._results.evaluation import Evaluation, Options
from .._results.gates import errors_outcome
from .._run.run import Run
from .._run.self_test import SelfTestError


class Refusal(Exception):
    """No answer can be given. It is no AssertionError, so it can't be taken for a failed output."""


class InvalidSuite(Refusal):
    """The suite or one of its files has errors. The message lists them all."""


class AdvisoryWarning(UserWarning):
    """An advisory check's hits, or judgment checks that were not applied. It fails nothing."""


@dataclass(frozen=True)
class Violation:
    check: str
    path: str
    message: str
    #: "gating" or "advisory".
    stage: str = "gating"
    #: The check gave no answer, and `message` is its error.
    error: bool = False

    def __str__(self) -> str:
        return printable(f"{self.check}: {'error: ' if self.error else self.path + ': '}{self.message}")


@dataclass(frozen=True)
class Validation:
    #: Each check's id with "trusted", "revise" or "reject".
    verdicts: dict[str, str]
    #: Whether `pytest --checks-of-checks` would be green for this suite, reviews aside.
    passed: bool
    #: This suite's entry in the JSON report.
    report: dict[str, Any]


class Suite:
    """A suite with its example sets. Get one from `load_suite`."""

    def __init__(self, run: Run, evaluation: Evaluation) -> None:
        self._run, self._evaluation = run, evaluation

    def validate(self) -> Validation:
        """Run every check on every case, twice. The result is kept for later calls."""
        try:
            report = deep_copy(self._evaluation.report())
        finally:
            self._run.close()
        verdicts = {name: check["verdict"] for name, check in report["checks"].items()}
        return Validation(verdicts, not report["failed"], report)

    def violations(self, output: object) -> list[Violation]:
        """What every deterministic check reports about the output, trusted or not."""
        document = _document(output)
        return [each for check in self._evaluation.suite.checks for each, _ in apply_check(check, document)]

    def assert_passes(self, output: object) -> None:
        """AssertionError when a gating check fails the output; Refusal when one is not trusted."""
        __tracebackhide__ = True
        try:
            require_trust(self._evaluation)
        finally:
            self._run.close()
        suite, document = self._evaluation.suite, _document(output)
        failures, notes, failed = [], [], set()
        for check in suite.checks:
            for violation, value in apply_check(check, document):
                line = str(violation) + value_aside(value)
                if check.gating or violation.error:
                    failures.append(line if check.id in failed else f"{line}\n    why: {printable(check.why)}")
                    failed.add(check.id)
                else:
                    notes.append(f"advisory {line}")
        if judged := [check.id for check in suite.checks if check.rule is None]:
            notes.append(f"judgment checks not applied: {some(judged, 10)}")
        name = printable(suite.path.name)
        if failures:
            raise AssertionError(
                f"The output fails {count(len(failed), 'check')} of {name}:{listed(failures + notes, 100)}"
            )
        if notes:
            with warnings.catch_warnings():
                warnings.simplefilter("always", AdvisoryWarning)  # not even `-W error` lets it fail a test
                warnings.warn(f"{name}:{listed(notes, 100)}", AdvisoryWarning, stacklevel=2)


def load_suite(path: str | os.PathLike[str]) -> Suite:
    """Load a suite with the example sets that pair with it. InvalidSuite lists its errors."""
    __tracebackhide__ = True
    return Suite(*open_suite(absolute(os.fspath(path)), Options()))


def start_run(workspace: Workspace, options: Options) -> Run:
    try:
        return Run(workspace, options)
    except SelfTestError as error:
        raise Refusal(str(error)) from None


def open_suite(path: Path, options: Options, *, without: Path | None = None) -> tuple[Run, Evaluation]:
    run = start_run(Workspace([path], Path.cwd(), without=without), options)
    entry = _suite_entry(run.workspace, path)
    evaluation = run.evaluation(entry)
    if evaluation is None:
        outcome = errors_outcome(path.name, run.errors(entry, Path.cwd()), "")
        raise InvalidSuite(printable_lines(outcome.failure or ""))
    return run, evaluation


def _suite_entry(workspace: Workspace, path: Path) -> Entry:
    if not os.path.isfile(path):
        raise InvalidSuite(printable(f"{path} is not a file. Name a suite, such as cards.checks.yaml."))
    entry = workspace.entry(path)
    if entry is None or entry.kind != "suite":
        owners = [each.path.name for each in workspace.suites_of(entry)] if entry else []
        fix = f"Its suite is {some(owners)}." if owners else 'A suite has the key "checks".'
        raise InvalidSuite(printable(f"{path.name} is {'an example set, ' if entry else ''}not a suite. {fix}"))
    return entry


def require_trust(evaluation: Evaluation) -> None:
    name = evaluation.suite.path.name
    gating = [check for check in evaluation.suite.checks if check.gating and check.rule is not None]
    if not gating:
        raise Refusal(printable(f"{name} has no gating deterministic check, so it would pass anything."))
    results = {check.id: evaluation.result(check) for check in gating}
    if untrusted := [
        f"{key} is {each['verdict']}: {each['reason']}" for key, each in results.items() if each["verdict"] != "trusted"
    ]:
        raise Refusal(
            f"{printable(name)} can't guard outputs while a gating check is not trusted:"
            f"{listed(map(printable, untrusted))}\n"
            "Mend it (`pytest --checks-of-checks` shows how), or set its `stage: advisory`."
        )


def apply_check(check: Check, document: Json) -> Iterator[tuple[Violation, Json]]:
    """Each violation, with the value that it is about."""
    stage = "gating" if check.gating else "advisory"
    try:
        for each in check.rule.violations(document) if check.rule else ():
            yield Violation(check.id, format_path(each.path), each.message, stage), each.value
    except (CheckError, RecursionError) as error:
        yield Violation(check.id, "$", str(error), stage, error=True), MISSING


def _document(output: object) -> Json:
    try:
        return as_json(output)
    except ValueError as error:
        raise Refusal(f'The output {error}. Convert it first, as with model_dump(mode="json").') from None
