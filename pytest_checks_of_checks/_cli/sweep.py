"""Run a suite's trusted checks over real outputs.

JSON Lines are streamed, a CSV file gives a document for each row, and any other file is one
document. It refuses while a gating check is not trusted. A malformed line is reported and
skipped, and makes the exit code 2.

  checks-of-checks sweep replies.checks.yaml outputs.jsonl
  checks-of-checks sweep replies.checks.yaml log.csv --example-from=reply --parse=json
"""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from .._api.library import Refusal, apply_check, require_trust
from .._base.paths import PathError, parse_path
from .._base.text import count, show, some, value_aside
from .._base.values import Json
from .._documents.json_lines import JSON_LINES
from .._documents.source import DocumentError, Place, absolute
from .._loading.example_files import Record, RowReading
from .._loading.globs import match_files
from .._loading.suites import field_names
from .._results.evaluation import Evaluation
from .console import BAD_INPUT, FAILED, FINE, Console, complain, opened, progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE")
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="Files or globs; - reads JSON Lines from standard input."
    )
    parser.add_argument("--rows", metavar="PATH", help="The list in each file whose items are the rows.")
    parser.add_argument("--example-from", metavar="PATH", help="The place in each row that holds the output.")
    parser.add_argument("--parse", choices=["json"], help="Parse each output from a string.")
    parser.add_argument("--show", type=int, default=10, metavar="N", help="Hits to print for each check (default: 10).")


def run(arguments: argparse.Namespace, console: Console) -> int:
    names = [name for pattern in arguments.files for name in _expand(pattern)]
    with opened(arguments.suite) as evaluation:
        require_trust(evaluation)
        sweep = _Sweep(evaluation, _reading(arguments, evaluation), console, arguments.show)
    for name in names:
        before = sweep.documents + sweep.malformed
        sweep.file(name)
        if sweep.documents + sweep.malformed == before and len(names) > 1:
            complain(f"{name} holds no document.")
    if not sweep.documents:
        raise Refusal(f"there are no documents in {some(names)}, so nothing was checked.")
    sweep.summarise()
    return BAD_INPUT if sweep.malformed else FAILED if sweep.failed else FINE


def _expand(pattern: str) -> list[str]:
    if pattern == "-" and sys.stdin is None:
        raise Refusal("there is no standard input to read.")
    if pattern == "-" or (os.path.exists(pattern) and not os.path.isdir(pattern)):
        return [pattern]
    if names := match_files(Path.cwd(), pattern):
        return names
    raise Refusal(f"no file matches {pattern}." + (" Name the files in the folder." if os.path.isdir(pattern) else ""))


def _reading(arguments: argparse.Namespace, evaluation: Evaluation) -> RowReading:
    try:
        rows = parse_path(arguments.rows) if arguments.rows else None
        inner = parse_path(arguments.example_from or "$")
    except PathError as error:
        raise Refusal(f"bad path: {error}.") from None
    return RowReading(
        rows, inner, bool(arguments.parse), tuple(map(str, inner[:1])), field_names(evaluation.suite.checks)
    )


class _Sweep:
    """It keeps counts and nothing else, so memory stays flat."""

    def __init__(self, evaluation: Evaluation, reading: RowReading, console: Console, shown: int) -> None:
        self._suite, self._reading, self._console, self._shown = evaluation.suite, reading, console, shown
        self._verdicts = {check: evaluation.result(check)["verdict"] for check in self._suite.checks if check.rule}
        self._hits: Counter[str] = Counter()
        self._errors: Counter[str] = Counter()
        self.documents = self.failed = self.malformed = 0

    def file(self, name: str) -> None:
        path = absolute("(stdin)" if name == "-" else name)
        with progress_bar(unit=" documents", desc=show(path.name)) as bar:
            try:
                for record in self._records(name, path):
                    self._record(record, bar)
                    bar.update()
            except DocumentError as error:
                self._reject(Place.of_file(path, error.line), error, bar)

    def _records(self, name: str, path: Path) -> Iterator[Record]:
        with contextlib.ExitStack() as stack:
            stream = None
            if name == "-":
                stream = cast(io.BufferedReader, sys.stdin.buffer)
            elif path.suffix.lower() in JSON_LINES or not path.is_file():  # or a pipe
                stream = stack.enter_context(path.open("rb"))
            yield from self._reading.records(path, stream)

    def _reject(self, place: Place, error: DocumentError, bar: Any) -> None:
        self.malformed += 1
        bar.clear()
        complain(f"{place.shown(Path.cwd())}: malformed: {error}")

    def _record(self, record: Record, bar: Any) -> None:
        try:
            if isinstance(record.value, DocumentError):
                raise record.value
            document: Json = self._reading.document(record)
        except DocumentError as error:
            self._reject(record.place, error, bar)
            return
        self.documents += 1
        fails = False
        for check in self._verdicts:
            for violation, value in apply_check(check, document):
                tally = self._errors if violation.error else self._hits
                tally[check.id] += 1
                fails = fails or check.gating or violation.error
                if tally[check.id] <= self._shown:
                    bar.clear()
                    detail = value_aside(value) + ("" if check.gating else " [advisory]")
                    self._console.say(f"{record.place.shown(Path.cwd())}: {violation}{detail}")
                break
        self.failed += fails

    def summarise(self) -> None:
        say, width = self._console.say, max(len("check"), *(len(check.id) for check in self._verdicts))
        if self._hits or self._errors:
            say()
        say(f"{'check':<{width}}  stage     verdict  {'hits':>9}  {'errors':>9}", "bold")
        for check, verdict in self._verdicts.items():
            stage = "gating" if check.gating else "advisory"
            say(
                f"{check.id:<{width}}  {stage:<8}  {verdict:<7}  {self._hits[check.id]:>9}  {self._errors[check.id]:>9}"
            )
        for check, verdict in self._verdicts.items():
            if (
                not check.gating
                and verdict == "trusted"
                and not (self._hits[check.id] or self._errors[check.id] or self.malformed)
            ):
                say(f"{check.id} is trusted and has zero hits, so it can be promoted to `stage: gating`.", "green")
        if judged := [check.id for check in self._suite.checks if check.rule is None]:
            say(f"Judgment checks not applied: {some(judged, 10)}.")
        malformed = f", {self.malformed:,} malformed and not checked" if self.malformed else ""
        say(
            f"{count(self.documents, 'document')}, {self.failed:,} failed{malformed}.",
            "red" if self.failed or malformed else "green",
        )
