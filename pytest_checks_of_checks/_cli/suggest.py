"""Write the cases that would pin what the examples leave open.

Each is verified: the check and its twin answer it differently. Mutations are documents that the check
fails. Under `pressure: deep` there are also variants, which it passes. They record what it does today,
and are for a person to read.

  checks-of-checks suggest
  checks-of-checks suggest cards.checks.yaml -o cards.suggested.examples.yaml
"""

from __future__ import annotations

import argparse
import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .._base.text import count, printable, some
from .._documents.source import absolute, relative
from .._documents.writing import write_document
from .._loading.discovery import kind_by_name, suggested_file
from .._loading.selection import no_suite_message
from .._loading.workspace import Workspace
from .._run.opening import open_suite
from .._run.refusals import Refusal
from .._run.replacing import obstacle_to_replacing
from .console import (
    BAD_INPUT,
    FINE,
    Console,
    complain,
    output_file,
    progress_bar,
    refuse_overwrite,
    settings_for,
    shown,
)
from .selecting import refusing_bad_paths, select

if TYPE_CHECKING:
    from .._analyses.pressure.suggestions import Suggestions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", nargs="?", metavar="SUITE", help="A suite or a folder (default: every suite).")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="The example set to write: .json or .yaml (default: STEM.suggested.examples.json beside the suite).",
    )
    parser.add_argument("--force", action="store_true", help="Replace the file if it exists.")


def run(arguments: argparse.Namespace, console: Console) -> int:
    cwd = Path.cwd()
    if arguments.suite and not os.path.isdir(arguments.suite):
        path = absolute(arguments.suite)
        output = output_file(arguments.output) if arguments.output else suggested_file(path)
        _suggest(path, output, cwd, console, force=arguments.force)
        return FINE
    if arguments.output:
        raise Refusal("-o takes the cases of one suite. Name it.")
    code = FINE
    for path in _suites([absolute(arguments.suite)] if arguments.suite else [], cwd):
        console.say(f"{relative(path, cwd)}:", "bold")
        try:
            _suggest(path, suggested_file(path), cwd, console, force=arguments.force)
        except Refusal as refusal:
            complain(f"checks-of-checks: {refusal}")
            code = BAD_INPUT
    return code


def _suites(given: list[Path], cwd: Path) -> list[Path]:
    with refusing_bad_paths():
        suites = select(given, settings_for(given[0] if given else cwd)).suites
    if not suites:
        raise Refusal(no_suite_message("that folder" if given else "the project"))
    return [entry.path for entry in suites]


def _suggest(path: Path, output: Path, cwd: Path, console: Console, *, force: bool) -> None:
    from .._analyses.pressure.suggestions import suggest

    refuse_overwrite(output, force=force)
    if kind_by_name(output) == "suite":
        raise Refusal(f"{shown(output)} has the name of a suite. Choose another name.")
    settings_for(path)
    active, evaluation = open_suite(path, without=output)
    with contextlib.closing(active):
        selected = filter(None, [active.workspace.entry(path)])
        if obstacle := obstacle_to_replacing(output, active.workspace, selected):
            raise Refusal(printable(f"{relative(output, cwd)} would be lost: {obstacle}. Choose another name."))
        suite = evaluation.suite
        found = suggest(evaluation, progress_bar)
        rejected = [check.id for check in suite.checks if evaluation.result(check).verdict == "reject"]
    _say_what_is_left(found, rejected, cwd, console)
    variants = {"variants": found.variants} if found.variants else {}
    write_document(
        output, {"target_template_ref": suite.ref, "generated": True, "mutations": found.mutations, **variants}
    )
    _say_what_was_written(found, relative(output, cwd), console)
    if not _pairs(output, suite.path, cwd):
        name = f"{suite.stem}.suggested.examples{output.suffix}"
        console.say(f"No run will find it. Save it beside the suite, as {name}.", "yellow")
    elif found.variants:
        console.say("Read them before you keep them: you should want each mutation rejected, and each variant taken.")
    else:
        console.say("Read them before you keep them: each should be something that you want rejected.")


def _say_what_is_left(found: Suggestions, rejected: Sequence[str], cwd: Path, console: Console) -> None:
    for pinning in [*found.dead, *found.without_witness]:
        status = f"dead: {pinning.why_dead}" if pinning.why_dead else "not found"
        if pinning.only_crashes:
            status += "; the twin only crashes, on a case that is written"
        twin = pinning.twin
        console.say(f"{twin.place.shown(cwd)}: {pinning.check.id}: no witness for {twin.clause} ({status})")
    for check in found.without_target:
        console.say(f"{check.place.shown(cwd)}: {check.id}: found no mutation that it fails; write one", "yellow")
    if rejected:
        console.say(f"Left out, since they are rejected: {some(rejected, 10)}.", "yellow")


def _say_what_was_written(found: Suggestions, file: str, console: Console) -> None:
    cases = count(len(found.mutations), "mutation")
    if found.variants:
        cases += f" and {count(len(found.variants), 'variant')}"
    console.say(f"Wrote {cases} to {file}.", "bold")
    pinned = found.twins - len(found.without_witness)
    console.say(f"Twins pinned: {found.pinned_before:,} of {found.twins:,} before, {pinned:,} with these.")


def _pairs(output: Path, suite: Path, cwd: Path) -> bool:
    workspace = Workspace([suite], cwd)
    entry = workspace.entry(output) if kind_by_name(output) and output.is_relative_to(workspace.base) else None
    return entry is not None and any(each.path == suite for each in workspace.suites_of(entry))
