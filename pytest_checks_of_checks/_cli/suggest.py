"""Write the mutations that would pin what the examples leave open.

Each is verified: the check fails it, and the check without that one clause passes it. They are
proposals for a person to read.

  checks-of-checks suggest cards.checks.yaml -o cards.suggested.examples.yaml
"""

from __future__ import annotations

import argparse
import contextlib
from pathlib import Path

from .._base.text import count, some
from .._documents.source import absolute, relative
from .._documents.writing import write_document
from .._loading.discovery import kind_by_name
from .._loading.workspace import Workspace
from .._run.opening import open_suite
from .._run.refusals import Refusal
from .._run.replacing import obstacle_to_replacing
from .console import FINE, Console, output_file, progress_bar, refuse_overwrite, settings_for, shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="The example set to write: .json or .yaml."
    )
    parser.add_argument("--force", action="store_true", help="Replace the file if it exists.")


def run(arguments: argparse.Namespace, console: Console) -> int:
    from .._analyses.pressure.suggestions import suggest

    cwd, path, output = Path.cwd(), absolute(arguments.suite), output_file(arguments.output)
    refuse_overwrite(output, force=arguments.force)
    if kind_by_name(output) == "suite":
        raise Refusal(f"{shown(output)} has the name of a suite. Choose another name.")
    settings_for(path)
    active, evaluation = open_suite(path, without=output)
    with contextlib.closing(active):
        selected = filter(None, [active.workspace.entry(path)])
        if obstacle := obstacle_to_replacing(output, active.workspace, selected):
            raise Refusal(f"{relative(output, cwd)} would be lost: {obstacle}. Choose another name.")
        suite = evaluation.suite
        found = suggest(evaluation, progress_bar)
        rejected = [check.id for check in suite.checks if evaluation.result(check).verdict == "reject"]
    for pinning in found.without_witness:
        console.say(f"{pinning.twin.place.shown(cwd)}: {pinning.check.id}: no witness for {pinning.twin.clause}")
    for check in found.without_target:
        console.say(f"{check.place.shown(cwd)}: {check.id}: found no mutation that it fails; write one", "yellow")
    if rejected:
        console.say(f"Left out, since they are rejected: {some(rejected, 10)}.", "yellow")
    write_document(output, {"target_template_ref": suite.ref, "generated": True, "mutations": found.mutations})
    pinned = found.twins - len(found.without_witness)
    console.say(f"Wrote {count(len(found.mutations), 'mutation')} to {relative(output, cwd)}.", "bold")
    console.say(f"Twins pinned: {found.pinned_before:,} of {found.twins:,} before, {pinned:,} with these.")
    if _pairs(output, suite.path, cwd):
        console.say("Read them before you keep them: each should be something that you want rejected.")
    else:
        console.say(
            f"No run will find it. Save it beside the suite, as {suite.stem}.suggested.examples{output.suffix}.",
            "yellow",
        )
    return FINE


def _pairs(output: Path, suite: Path, cwd: Path) -> bool:
    workspace = Workspace([suite], cwd)
    entry = workspace.entry(output) if kind_by_name(output) and output.is_relative_to(workspace.base) else None
    return entry is not None and any(each.path == suite for each in workspace.suites_of(entry))
