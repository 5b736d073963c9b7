"""Whether a file may be written over: never one that a run reads, and never a person's examples."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from .._base.values import MISSING, walk
from .._documents.globs import match_files
from .._documents.source import relative
from .._loading.discovery import CHECK_KEYS, Entry, find_files, kind_by_name, recognise
from .._loading.name_patterns import for_any_name
from .._loading.selection import Selection
from .._loading.workspace import Workspace
from .._reports.files import ReportPathError, is_our_report
from .._rules.context import Files, Input


def obstacle_to_replacing(path: Path, workspace: Workspace, selected: Iterable[Entry]) -> str | None:
    """What would be lost. The selected suites are loaded only when the file holds something that isn't ours."""
    if not os.path.isfile(path) or not os.path.getsize(path) or is_our_report(path):
        return None
    own = recognise(path, Files(), named=True)
    is_generated = own is not None and _is_generated(own)
    if own is not None and (own.place or kind_by_name(path)) and not is_generated:
        return "it is a suite or an example set that a person wrote"
    selected = [each for entry in selected for each in (entry, *workspace.matches(entry).values())]
    project = filter(None, map(workspace.entry, find_files(workspace.base, lambda error: None)))
    for entry in dict.fromkeys([*(each for each in selected if not each.name), *project]):
        if any(_is_same(path, each) for each in _files_named(entry)):
            return f"{relative(entry.path, workspace.base)} names it"
    for entry in (each for each in selected if each.kind == "suite"):
        reading, name = workspace.load(entry), relative(entry.path, workspace.base)
        if _is_read(path, reading.inputs):
            return f"{name} reads it"
        if (reading.errors or any(reading.set_errors.values())) and not is_generated:
            return f"{name} has errors, so it may read more files than we can tell"
    return None


def refuse_losses(paths: Sequence[Path], selection: Selection) -> None:
    """ReportPathError for a file that must stay."""
    for path in paths:
        if obstacle := obstacle_to_replacing(path, selection.workspace, selection.entries.values()):
            raise ReportPathError(f"can't write the report {path}: {obstacle}. Choose another name.")


def _is_generated(entry: Entry) -> bool:
    """Someone chose any example, whatever the file says."""
    value = entry.value
    has_examples = any(value.get(key) for key in ("known_good", "known_bad", *CHECK_KEYS))
    return entry.error is None and value.get("generated") is True and not has_examples


def _files_named(entry: Entry) -> Iterator[Path]:
    """Without loading it, since a suite with an error still has its examples."""
    folder = entry.path.parent
    for steps, value in walk(entry.value):
        if not isinstance(value, str) or "example" in steps or "\0" in value:
            continue
        yield folder / value.partition("#")[0]
        if steps[-1] in ("file", "for_each"):
            with contextlib.suppress(OSError, ValueError):
                yield from (folder / name for name in match_files(folder, for_any_name(value)))


def _is_read(path: Path, inputs: Mapping[Path, Input]) -> bool:
    """Code may open any file, so one whose name it holds counts too."""
    name = re.compile(rb"(?<![\w.-])" + re.escape(os.fsencode(path.name)))
    return any(
        _is_same(path, file) or (each.content is MISSING and name.search(file.read_bytes()))
        for file, each in inputs.items()
    )


def _is_same(one: Path, other: Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False
