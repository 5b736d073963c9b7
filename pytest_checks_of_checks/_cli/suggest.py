"""Write the mutations that would pin what the examples leave open.

Each is verified: the check fails it, and the check without that one clause passes it. They are
proposals for a person to read.

  checks-of-checks suggest cards.checks.yaml -o cards.suggested.examples.yaml
"""

from __future__ import annotations

import argparse
from pathlib import Path

from .._api.library import Refusal
from .._base.paths import read
from .._base.text import count, some
from .._documents.reading import read_source
from .._documents.source import DocumentError
from .._documents.writing import write_document
from .._loading.discovery import kind_by_name
from .._loading.workspace import Workspace
from .console import FINE, Console, opened, output_file, progress_bar, refuse_overwrite, shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="The example set to write: .json or .yaml."
    )
    parser.add_argument("--force", action="store_true", help="Replace the file if it exists.")


def run(arguments: argparse.Namespace, console: Console) -> int:
    from .._analyses.pressure.suggestions import suggest

    output = output_file(arguments.output)
    refuse_overwrite(output, force=arguments.force)
    if kind_by_name(output) == "suite" or _holds_examples(output):
        raise Refusal(f"{shown(output)} is a suite, or holds examples that would be lost. Choose another name.")
    with opened(arguments.suite, without=output) as evaluation:
        suite = evaluation.suite
        found = suggest(evaluation, lambda twins: progress_bar(twins, unit="twin"))
        rejected = [check.id for check in suite.checks if evaluation.result(check)["verdict"] == "reject"]
    for pinning in found.without_witness:
        console.say(f"{pinning.twin.place.shown(Path.cwd())}: {pinning.check.id}: no witness for {pinning.twin.clause}")
    for check in found.without_target:
        console.say(
            f"{check.place.shown(Path.cwd())}: {check.id}: found no mutation that it fails; write one", "yellow"
        )
    if rejected:
        console.say(f"Left out, since they are rejected: {some(rejected, 10)}.", "yellow")
    write_document(output, {"target_template_ref": suite.ref, "generated": True, "mutations": found.mutations})
    pinned = found.twins - len(found.without_witness)
    console.say(f"Wrote {count(len(found.mutations), 'mutation')} to {shown(output)}.", "bold")
    console.say(f"Twins pinned: {found.pinned_before:,} of {found.twins:,} before, {pinned:,} with these.")
    if _pairs(output, suite.path):
        console.say("Read them before you keep them: each should be something that you want rejected.")
    else:
        console.say(
            f"No run will find it. Save it beside the suite, as {suite.stem}.suggested.examples{output.suffix}.",
            "yellow",
        )
    return FINE


def _holds_examples(path: Path) -> bool:
    try:
        value = read_source(path).value
    except DocumentError:
        return False
    return any(
        isinstance(each := read(value, (key,)), list) and each
        for key in ("checks", "check_suite", "known_good", "known_bad")
    )


def _pairs(output: Path, suite: Path) -> bool:
    workspace = Workspace([suite], Path.cwd())
    entry = workspace.entry(output) if kind_by_name(output) and output.is_relative_to(workspace.base) else None
    return entry is not None and any(each.path == suite for each in workspace.suites_of(entry))
