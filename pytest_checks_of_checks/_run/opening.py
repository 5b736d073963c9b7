"""Opening one suite, for the library and the commands that work on one."""

from __future__ import annotations

import os
from pathlib import Path

from .._base.text import listed, printable, some
from .._findings.finding import listed_errors
from .._loading.discovery import Entry
from .._loading.workspace import Workspace
from .._results.evaluation import Evaluation
from .refusals import InvalidSuite, Refusal
from .run import Options, Run
from .self_test import SelfTestError


def start_run(workspace: Workspace, options: Options, cwd: Path) -> Run:
    try:
        return Run(workspace, options, cwd)
    except SelfTestError as error:
        raise Refusal(str(error)) from None


def open_suite(path: Path, *, without: Path | None = None) -> tuple[Run, Evaluation]:
    cwd = Path.cwd()
    run = start_run(Workspace([path], cwd, without=without), Options(), cwd)
    entry = _suite_entry(run.workspace, path)
    evaluation = run.evaluation(entry)
    if evaluation is None:
        raise InvalidSuite(listed_errors(path.name, run.errors(entry), cwd))
    return run, evaluation


def _suite_entry(workspace: Workspace, path: Path) -> Entry:
    if not os.path.isfile(path):
        raise InvalidSuite(printable(f"{path} is not a file. Name a suite, such as cards.checks.yaml."))
    entry = workspace.entry(path)
    if entry is not None and entry.kind == "records":
        raise InvalidSuite(printable(f"{path.name} holds reviews or judgments, and is not a suite."))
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
    untrusted = [
        f"{key} is {each.verdict}: {each.reason}" for key, each in results.items() if each.verdict != "trusted"
    ]
    if untrusted:
        raise Refusal(
            f"{printable(name)} can't guard outputs while a gating check is not trusted:{listed(untrusted)}\n"
            "Mend it (`pytest --checks-of-checks` shows how), or set its `stage: advisory`."
        )
