"""One run's view of the files: which sets pair with which suites, and each suite loaded once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from .._findings.finding import Finding
from .._findings.problems import Problems
from .._rules.context import Context, Files
from .._usercode.importing import Importer
from .discovery import Entry, find_files, project_of, recognise
from .pairing import Pairing, pair
from .suites import SuiteReading, read_suite


class Workspace:
    def __init__(
        self, named: Sequence[Path], cwd: Path, *, pack_only: bool = False, without: Path | None = None
    ) -> None:
        """`named` are the paths that the user gave; `without` is a set that is about to be replaced."""
        self._named = [path for path in named if os.path.isfile(path)]
        folders = [path.parent if path in self._named else path for path in named]
        self._fallbacks = [cwd]
        if folders:
            common = Path(os.path.commonpath(folders))
            is_whole_disk = common == common.parent
            self._fallbacks += folders if is_whole_disk else [common]
        self._pack_only = pack_only
        self._without = without
        self._files = Files()
        self._importer = Importer()
        self._projects: dict[Path, Path] = {}
        self._entries: dict[Path, Entry | None] = {}
        self._pairings: dict[Path, Pairing] = {}
        #: The folders that pairing couldn't look into.
        self.unreadable: list[Path] = []
        self._loaded: dict[Path, SuiteReading] = {}
        projects = {self._project(folder) for folder in folders}
        #: What paths in reports are relative to.
        self.base = projects.pop() if len(projects) == 1 else self._project(cwd)

    def _project(self, folder: Path) -> Path:
        if folder not in self._projects:
            self._projects[folder] = project_of(folder, self._fallbacks)
        return self._projects[folder]

    def entry(self, path: Path) -> Entry | None:
        if path not in self._entries:
            self._entries[path] = recognise(path, self._files, named=path in self._named)
        return self._entries[path]

    def suites_near(self, path: Path) -> list[Entry]:
        return self._pairing(path).suites

    def suites_of(self, example_set: Entry) -> list[Entry]:
        if example_set.kind == "records":
            return []
        return self._pairing(example_set.path).suites_of.get(example_set.path, [])

    def load(self, suite: Entry) -> SuiteReading:
        if suite.path not in self._loaded:
            pairing = self._pairing(suite.path)
            sets = pairing.sets_of.get(suite.path, [])
            context = Context(self._files, self._importer, self._project(suite.path.parent), pack_only=self._pack_only)
            for each in sets:
                if each.place:
                    context.problems.errors += pairing.strays.get(each.path, [])
            sharers = {each.path: pairing.sharers(each, suite) for each in sets}
            self._loaded[suite.path] = read_suite(suite, sets, sharers, context)
        return self._loaded[suite.path]

    def errors_of_set(self, example_set: Entry) -> list[Finding]:
        if example_set.kind == "records" and example_set.error:
            problems = Problems()
            problems.unreadable(example_set.path, example_set.error)
            return problems.errors
        errors = list(self._pairing(example_set.path).strays.get(example_set.path, []))
        for suite in self.suites_of(example_set):
            errors += self.load(suite).set_errors.get(example_set.path, [])
        return list({(error.position, error.message): error for error in errors}.values())

    def _pairing(self, path: Path) -> Pairing:
        project = self._project(path.parent)
        if project not in self._pairings:
            found = [file for file in self._find(project) if self._project(file.parent) == project]
            # A named file joins every project, so that a set from elsewhere can be tried on a suite.
            self._pairings[project] = self._pair([*found, *self._named, path])
        pairing = self._pairings[project]
        is_paired = path in pairing.sets_of or path in pairing.suites_of
        if not is_paired and self.entry(path) and path != self._without:
            # It lies where the search doesn't go, such as in a virtual environment.
            self._pairings[project] = self._pair([*self._find(path.parent), *pairing.sets_of, *pairing.suites_of, path])
        return self._pairings[project]

    def _find(self, folder: Path) -> Iterable[Path]:
        return find_files(folder, self._note_unreadable)

    def _note_unreadable(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            self.unreadable.append(Path(error.filename))

    def _pair(self, paths: list[Path]) -> Pairing:
        entries = (self.entry(path) for path in sorted(set(paths)) if path != self._without)
        return pair([entry for entry in entries if entry])
