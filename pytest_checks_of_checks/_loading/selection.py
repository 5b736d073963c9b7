"""Which of a project's files a run is about."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .._base.text import printable
from .discovery import Entry, find_files, kind_by_name, neighbours
from .records import RECORDS_NAME
from .workspace import Workspace


class SelectionError(ValueError):
    pass


@dataclass
class Selection:
    workspace: Workspace
    entries: dict[Path, Entry] = field(default_factory=dict)
    #: Files with a suite's or a set's name that are another tool's.
    foreign: list[Path] = field(default_factory=list)
    #: Folders that the search couldn't read, and that the user didn't ask for.
    unreadable: list[Path] = field(default_factory=list)

    def add_file(self, path: Path, *, named: bool = False) -> None:
        entry = self.workspace.entry(path)
        if entry is None:
            if kind_by_name(path) and path not in self.foreign:
                self.foreign.append(path)
            return
        self.entries[path] = entry
        if entry.kind == "records":
            return
        self.workspace.suites_near(path)  # pairing searches the whole project
        self._add_unreadable(self.workspace.unreadable)
        if named and entry.kind == "set":
            self.entries.update({suite.path: suite for suite in self.workspace.suites_of(entry)})
        elif named:
            # They may be this suite's own, from before it was renamed.
            for other in neighbours(path):
                if RECORDS_NAME.fullmatch(other.name):
                    self.add_file(other)

    def add_folder(self, folder: Path, skip: Callable[[Path], bool]) -> None:
        for path in find_files(folder, _refuse_unreadable, skip):
            self.add_file(path)

    def add_project(self, checks_paths: Sequence[Path], skip: Callable[[Path], bool]) -> None:
        if not checks_paths:
            for path in find_files(self.workspace.base, self._note_unreadable, skip):
                self.add_file(path)
        for path in checks_paths:
            if os.path.isdir(path):
                self.add_folder(path, skip)
            elif not os.path.exists(path):
                raise SelectionError(printable(f"checks_paths names {path}, which doesn't exist."))
            elif not skip(path):
                self.add_file(path, named=True)

    def _note_unreadable(self, error: OSError) -> None:
        self._add_unreadable([Path(error.filename)])

    def _add_unreadable(self, folders: Sequence[Path]) -> None:
        self.unreadable[:] = sorted({*self.unreadable, *folders})

    @property
    def suites(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.kind == "suite"]


def _refuse_unreadable(error: OSError) -> None:
    message = f"the folder {error.filename} can't be read: {error.strerror}. It may hold suites or examples."
    raise SelectionError(printable(message))


def no_suite_message(where: str) -> str:
    return f"No check suite was found in {where}. A suite's name ends in .checks.yaml, .checks.json or .checks.toml."
