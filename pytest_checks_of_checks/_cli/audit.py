"""Look for the real bugs in checks, and turn each into a test.

Every document that it shows was run on the real check. A path is a suite, a bare JSON Schema, or a
folder of either. Findings are warnings: they make the exit code 1 only with --fail-on=warning.

  checks-of-checks audit schemas/
  checks-of-checks audit cards.checks.yaml --ask
  checks-of-checks audit cards.checks.yaml --bad k3f7ax --good p2m4qe
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from .._run.options import SHARED_OPTIONS
from .._run.refusals import Refusal
from .console import FINE, Console, opened
from .selecting import report_paths


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="Suites, schemas or folders (default: the project).")
    for name in ("report", "fail-on"):
        parser.add_argument(f"--{name}", **SHARED_OPTIONS[name])
    parser.add_argument("--by", metavar="NAME", help="Who answers, or who made the proposals.")
    deciding = parser.add_argument_group("deciding")
    deciding.add_argument("--ask", action="store_true", help="Show each document, and take good, bad or skip.")
    for label in ("good", "bad"):
        deciding.add_argument(
            f"--{label}",
            nargs="+",
            action="extend",
            default=[],
            metavar="ID",
            help=f"Keep these findings' documents as known-{label} examples.",
        )


def run(arguments: argparse.Namespace, console: Console) -> int:
    from .audit_deciding import take_answers
    from .audit_listing import list_findings

    cwd, reports = Path.cwd(), report_paths(arguments.report)
    if arguments.ask or arguments.good or arguments.bad:
        with opened(_one_suite(arguments.paths)) as evaluation:
            take_answers(arguments, evaluation, console)
        if not reports:
            return FINE
    return list_findings(arguments, reports, console, cwd)


def _one_suite(paths: Sequence[str]) -> str:
    if len(paths) != 1:
        raise Refusal("that works on one suite. Name its file.")
    return paths[0]
