"""Give each check a verdict, without pytest.

The table, reports and gates are those of `pytest --checks-of-checks`.

  checks-of-checks validate
  checks-of-checks validate checks/ --pressure --report=report.html
"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from .._api.library import Refusal, start_run
from .._base.text import printable_lines
from .._base.values import Json
from .._documents.source import absolute
from .._loading.selection import Selection, SelectionError, foreign_message, matches_any, no_suite_message
from .._loading.settings import Settings
from .._loading.workspace import Workspace
from .._reports.files import ReportPathError, check_paths, remove_old, wants_evidence, write_report
from .._reports.terminal import Terminal
from .._results import gates
from .._results.assembly import assemble, bare_header, whole_report
from .._results.evaluation import Evaluation, Options
from .._results.explain import Explainer
from .._run.options import SHARED_OPTIONS
from .._run.run import Run
from .console import BAD_INPUT, FAILED, FINE, Console, complain, progress_bar, settings_for, shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="Suites, example sets or folders (default: the project)."
    )
    for name, settings in SHARED_OPTIONS.items():
        parser.add_argument(f"--{name}", **settings)
    parser.add_argument("--items", choices=("all", "targeted", "verdicts"), help=argparse.SUPPRESS)  # no items here
    parser.add_argument("-v", "--verbose", action="store_true", help="Show every table and every finding.")


def run(arguments: argparse.Namespace, console: Console) -> int:
    given = [absolute(path) for path in arguments.paths]
    reports = [absolute(os.path.expanduser(path)) for path in arguments.report or ()]
    settings = settings_for(given[0] if given else Path.cwd())
    try:
        check_paths(reports, given)
        remove_old(reports)
        selection = _select(given, settings, pack_only=arguments.pack_only)
    except (ReportPathError, SelectionError) as error:
        raise Refusal(str(error)) from None
    options = Options.of(arguments, "", settings.file("checks_allowed_signers"), evidence=wants_evidence(reports))
    active = start_run(selection.workspace, options)
    report = _validate(active, selection, reports)
    for entry in selection.suites:
        if evaluation := active.evaluation(entry):
            for name, message in _failures(evaluation, active.report(entry)):
                console.say(f"FAILED {shown(entry.path)}::{name}", "red")
                console.line([(printable_lines(message) + "\n", "")])
    for line in Terminal(console.width, arguments.verbose, selection.workspace.base, Path.cwd()).lines(report):
        console.line(line)
    for path in selection.foreign:
        console.say(foreign_message(shown(path)))
    for path in reports:
        console.say(f"report: {shown(path)}")
    if not selection.suites:
        complain(no_suite_message("the given paths" if given else "the project"))
    if not selection.suites or report["stray_sets"] or any(suite["status"] == "invalid" for suite in report["suites"]):
        return BAD_INPUT
    return FINE if report["passed"] else FAILED


def _select(given: list[Path], settings: Settings, *, pack_only: bool) -> Selection:
    checks_paths = [] if given else settings.paths("checks_paths")
    selection = Selection(Workspace([*given, *filter(os.path.isfile, checks_paths)], Path.cwd(), pack_only=pack_only))
    unwalked = settings.words("norecursedirs")

    def skip(path: Path) -> bool:
        return matches_any(path, unwalked) and os.path.isdir(path)

    if not given:
        selection.add_project(checks_paths, skip)
    for path in given:
        if os.path.isdir(path):
            selection.add_folder(path, skip)
        elif not os.path.exists(path):
            raise SelectionError(f"{shown(path)} doesn't exist.")
        else:
            selection.add_file(path, named=True)
            if path not in selection.entries and path not in selection.foreign:
                raise SelectionError(f"{shown(path)} is neither a suite nor an example set: it has none of their keys.")
    return selection


def _validate(active: Run, selection: Selection, paths: list[Path]) -> Json:
    """Ctrl-C still writes the reports, with the suites that it cut short as partial."""
    suites = {entry: assemble(bare_header(active.shown(entry.path)), {}, {}) for entry in selection.suites}
    strays: list[Json] = []
    try:
        for entry in suites:
            suites[entry] = active.report(entry, lambda twins: progress_bar(twins, unit="twin"))
        strays += filter(None, (active.stray_set(entry) for entry in selection.entries.values() if entry.kind == "set"))
    finally:
        active.close()
        report = whole_report(list(suites.values()), strays)
        for path in paths:
            write_report(report, path)
    return report


def _failures(evaluation: Evaluation, report: Json) -> list[tuple[str, str]]:
    messages = {
        f"suite[{item}]": gates.suite_outcome(item, report, evaluation.header).failure or ""
        for item in gates.suite_items(evaluation.header)
    }
    for check in evaluation.suite.checks:
        explainer, result = (
            Explainer(evaluation.suite, check, evaluation.row(check), Path.cwd()),
            evaluation.result(check),
        )
        if f"{check.id}::verdict" in report["failed"]:
            messages[f"{check.id}::verdict"] = (
                explainer.closed_gap() if result["verdict"] == "trusted" else explainer.verdict(result)
            )
        messages.update({f"{check.id}::twin[{name}]": explainer.twin(name) for name in result.get("twins", ())})
    return [(name, messages[name]) for name in report["failed"]]
