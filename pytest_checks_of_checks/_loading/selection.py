"""Which of a project's files a run is about."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .discovery import Entry, find_files, kind_by_name
from .workspace import Workspace


class SelectionError(ValueError):
    pass


def matches_any(path: Path, patterns: Sequence[str]) -> bool:
    """As pytest matches `norecursedirs`: by name, or by the path's end where a pattern has a slash."""
    return any(
        fnmatch.fnmatch(path.as_posix(), pattern if pattern.startswith("/") else f"*/{pattern}")
        if "/" in pattern
        else fnmatch.fnmatch(path.name, pattern)
        for pattern in patterns
    )


@dataclass
class Selection:
    workspace: Workspace
    entries: dict[Path, Entry] = field(default_factory=dict)
    #: Files with a suite's or a set's name that are another tool's.
    foreign: list[Path] = field(default_factory=list)

    def add_file(self, path: Path, *, named: bool = False) -> None:
        entry = self.workspace.entry(path)
        if entry is None:
            self.foreign += [path] if kind_by_name(path) and path not in self.foreign else []
            return
        self.entries[path] = entry
        if named and entry.kind == "set":
            self.entries.update({suite.path: suite for suite in self.workspace.suites_of(entry)})

    def add_folder(self, folder: Path, skip: Callable[[Path], bool]) -> None:
        for path in find_files(folder, skip):
            self.add_file(path)

    def add_project(self, checks_paths: Sequence[Path], skip: Callable[[Path], bool]) -> None:
        for path in checks_paths or [self.workspace.base]:
            if os.path.isdir(path):
                self.add_folder(path, skip)
            elif not os.path.exists(path):
                raise SelectionError(f"checks_paths names {path}, which doesn't exist.")
            elif not skip(path):
                self.add_file(path, named=True)

    @property
    def suites(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.kind == "suite"]


def foreign_message(file: str) -> str:
    return f"skipped {file}: it has none of our keys, so it is another tool's."


def no_suite_message(where: str) -> str:
    return f"No check suite was found in {where}. A suite's name ends in .checks.yaml, .checks.json or .checks.toml."
