"""Report files: checked before a run, and written whole after it."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .._loading.discovery import kind_by_name
from .._results.suite_result import RunResult

# How each of the formats starts.
_OUR_START = re.compile(
    rb'\{\s*"format": ?"checks-of-checks\.report\.|## Checks of checks: |\s*<!doctype html>.*<title>Checks of checks: '
    rb'|\{\s*"\$schema": "[^"]*sarif.*"driver": \{\s*"name": "checks-of-checks"',
    re.DOTALL,
)


class ReportPathError(ValueError):
    pass


def wants_evidence(paths: Sequence[Path]) -> bool:
    return any(path.suffix.lower() == ".html" for path in paths)


def wants_fingerprints(names: Iterable[str]) -> bool:
    return any(Path(name).suffix.lower() == ".sarif" for name in names)


def check_paths(paths: Sequence[Path], inputs: Sequence[Path]) -> None:
    """`inputs` are the paths that the run was given."""
    import tempfile

    for path in paths:
        problem = None
        if path.suffix.lower() not in (".json", ".html", ".md", ".sarif"):
            problem = "its extension must be .json, .html, .md or .sarif"
        elif kind_by_name(path) or path in inputs:
            problem = "that is the name of a suite or an example set"
        elif os.path.exists(path) and not (os.path.isfile(path) and os.access(path, os.W_OK)):
            problem = "it is a folder, or not a file that may be written"
        else:
            try:
                path.resolve().parent.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=path.resolve().parent).close()
                path.exists()  # raises for a name that is too long
            except (OSError, RuntimeError) as error:
                problem = f"its folder can't be written to ({getattr(error, 'strerror', error)})"
        if problem:
            raise ReportPathError(f"can't write the report {path}: {problem}.")


def is_our_report(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return _OUR_START.match(file.read(1000)) is not None
    except OSError:
        return False


def remove_reports(paths: Iterable[Path]) -> None:
    """A run that ends early must not leave the last run's report to be taken for its own."""
    for path in paths:
        with contextlib.suppress(OSError):
            path.resolve().unlink()


def write_report(run: RunResult, path: Path) -> None:
    from .._documents.writing import json_text, write_atomically
    from .._results.report_json import run_json

    suffix = path.suffix.lower()
    if suffix == ".html":
        from .html.render import render_html

        text = render_html(run)
    elif suffix == ".md":
        from .markdown import render_markdown

        text = render_markdown(run)
    elif suffix == ".sarif":
        from .sarif import sarif_json

        text = json_text(sarif_json(run))
    else:
        text = json_text(run_json(run))
    write_atomically(path, text.encode())
