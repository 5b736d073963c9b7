"""Give each check a verdict, without pytest.

The table, reports and gates are those of `pytest --checks-of-checks`.

  checks-of-checks validate
  checks-of-checks validate checks/ --pressure --report=report.html
"""

from __future__ import annotations

import argparse
from pathlib import Path

from .._base.text import printable_lines
from .._documents.source import absolute
from .._loading.selection import Selection, no_suite_message
from .._reports.annotations import annotation_lines
from .._reports.files import check_paths, remove_reports, wants_evidence, write_report
from .._reports.terminal import Terminal
from .._results.assembly import assemble, whole_run
from .._results.suite_result import RunResult
from .._run.opening import start_run
from .._run.options import SHARED_OPTIONS
from .._run.replacing import refuse_losses
from .._run.run import LeftOver, Options, Run
from .console import BAD_INPUT, FAILED, FINE, Console, complain, settings_for
from .progress import SuitesProgress
from .selecting import refusing_bad_paths, report_paths, select


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="Suites, example sets or folders (default: the project)."
    )
    for name, settings in SHARED_OPTIONS.items():
        parser.add_argument(f"--{name}", **settings)
    parser.add_argument("--items", choices=("all", "targeted", "verdicts"), help=argparse.SUPPRESS)  # no items here
    parser.add_argument("-v", "--verbose", action="store_true", help="Show every table and every finding.")


def run(arguments: argparse.Namespace, console: Console) -> int:
    cwd = Path.cwd()
    given = [absolute(path) for path in arguments.paths]
    reports = report_paths(arguments.report)
    settings = settings_for(given[0] if given else cwd)
    with refusing_bad_paths():
        check_paths(reports, given)
        selection = select(given, settings, pack_only=arguments.pack_only)
        refuse_losses(reports, selection)
    remove_reports(reports)
    options = Options.of(arguments, "", settings.file, evidence=wants_evidence(reports))
    result = _validate(start_run(selection.workspace, options, cwd), selection, reports)
    terminal = Terminal(console.width, arguments.verbose, cwd)
    for suite in result.suites:
        for name, message in suite.failures.items():
            console.say(f"FAILED {terminal.path(suite.header.id.address)}::{name}", "red")
            console.line([(printable_lines(message) + "\n", "")])
    for line in (*annotation_lines(result), *terminal.lines(result)):
        console.line(line)
    for path in reports:
        console.say(f"report: {terminal.path(path)}")
    if not selection.suites:
        complain(no_suite_message("the given paths" if given else "the project"))
    if not selection.suites or result.strays or any(suite.status == "invalid" for suite in result.suites):
        return BAD_INPUT
    return FINE if result.passed else FAILED


def _validate(active: Run, selection: Selection, paths: list[Path]) -> RunResult:
    """Ctrl-C still writes the reports, with the suites that it cut short as partial."""
    suites = {entry: assemble(active.bare_header(entry), {}, {}) for entry in selection.suites}
    left_over = LeftOver()
    is_finished = False
    progress = SuitesProgress(len(suites))
    try:
        for entry in suites:
            progress.next_suite()
            suites[entry] = active.suite_result(entry, progress)
        left_over = active.left_over(selection)
        is_finished = True
    finally:
        active.close()
        result = whole_run(
            active.workspace.base, suites.values(), *left_over, interrupted=not is_finished, baseline=active.baseline
        )
        for path in paths:
            write_report(result, path)
    return result
