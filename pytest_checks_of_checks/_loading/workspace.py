"""One run's view of the files: which sets pair with which suites, and each suite loaded once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .._base.text import did_you_mean, show
from .._base.values import shared_start
from .._documents.source import Place
from .._findings.finding import Finding
from .._findings.problems import Problems
from .._rules.context import Context, Files
from .._usercode.importing import Importer
from .discovery import Entry, find_files, project_of, recognise
from .suites import SuiteReading, read_suite


@dataclass
class _Pairing:
    suites: list[Entry] = field(default_factory=list)
    sets_of: dict[Path, list[Entry]] = field(default_factory=dict)
    suites_of: dict[Path, list[Entry]] = field(default_factory=dict)
    #: Why a set belongs to no suite.
    strays: dict[Path, list[Finding]] = field(default_factory=dict)


class Workspace:
    def __init__(
        self, named: Sequence[Path], cwd: Path, *, pack_only: bool = False, without: Path | None = None
    ) -> None:
        """`named` are the paths that the user gave; `without` is a set that is about to be replaced."""
        self._named = [path for path in named if os.path.isfile(path)]
        folders = [path.parent if path in self._named else path for path in named]
        self._fallbacks = [cwd, *([Path(os.path.commonpath(folders))] if folders else [])]
        if self._fallbacks[-1] == self._fallbacks[-1].parent:
            self._fallbacks[1:] = folders  # never the whole disk
        self._pack_only = pack_only
        self._without = without
        self._files = Files()
        self._importer = Importer()
        self._projects: dict[Path, Path] = {}
        self._entries: dict[Path, Entry | None] = {}
        self._pairings: dict[Path, _Pairing] = {}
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
        return self._pairing(example_set.path).suites_of.get(example_set.path, [])

    def load(self, suite: Entry) -> SuiteReading:
        if suite.path not in self._loaded:
            pairing = self._pairing(suite.path)
            sets = pairing.sets_of.get(suite.path, [])
            context = Context(self._files, self._importer, self._project(suite.path.parent), pack_only=self._pack_only)
            for each in sets:
                context.problems.errors += pairing.strays.get(each.path, []) if each.place else []
            sharers = {each.path: [s for s in self.suites_of(each) if s is not suite] for each in sets}
            self._loaded[suite.path] = read_suite(suite, sets, sharers, context)
        return self._loaded[suite.path]

    def errors_of_set(self, example_set: Entry) -> list[Finding]:
        errors = list(self._pairing(example_set.path).strays.get(example_set.path, []))
        for suite in self.suites_of(example_set):
            errors += self.load(suite).set_errors.get(example_set.path, [])
        return list({(error.position, error.message): error for error in errors}.values())

    def _pairing(self, path: Path) -> _Pairing:
        project = self._project(path.parent)
        if project not in self._pairings:
            found = [file for file in find_files(project) if self._project(file.parent) == project]
            # A named file joins every project, so that a set from elsewhere can be tried on a suite.
            paths = sorted({*found, *self._named, path} - {self._without})
            self._pairings[project] = _pair([entry for entry in map(self.entry, paths) if entry])
        pairing = self._pairings[project]
        if path not in pairing.sets_of and path not in pairing.suites_of and self.entry(path) and path != self._without:
            # It lies where the search doesn't go, such as in a virtual environment.
            near = [*find_files(path.parent), *pairing.sets_of, *pairing.suites_of, path]
            pairing = self._pairings[project] = _pair([e for e in map(self.entry, sorted(set(near))) if e])
        return pairing


def _pair(entries: list[Entry]) -> _Pairing:
    pairing = _Pairing([entry for entry in entries if entry.kind == "suite"])
    pairing.sets_of = {suite.path: [] for suite in pairing.suites}
    by_ref: dict[str, list[Entry]] = {}
    for suite in pairing.suites:
        by_ref.setdefault(suite.ref, []).append(suite)
    for entry in entries:
        if entry.kind == "suite":
            continue
        owners = by_ref.get(entry.ref, []) if entry.place else []
        if not owners:
            # Its cases would be lost without a word, so it counts against the suite it was likely meant for.
            owners = [suite for suite in pairing.suites if suite.stem == entry.stem]
            owners = owners or ([] if entry.place else pairing.suites)
            if not entry.place or all(suite.place for suite in owners):
                pairing.strays[entry.path] = _stray_errors(entry, by_ref)
        pairing.suites_of[entry.path] = _nearest(entry, owners)
        for suite in pairing.suites_of[entry.path]:
            pairing.sets_of[suite.path].append(entry)
    return pairing


def _stray_errors(entry: Entry, refs: Iterable[str]) -> list[Finding]:
    problems = Problems()
    if entry.error:
        problems.unreadable(entry.path, entry.error)
    if entry.place:
        named = "target_template_ref" in entry.value
        place: Place = entry.place / "target_template_ref" if named else entry.place
        fix = did_you_mean(entry.ref, refs) if refs else f"Add a suite such as {entry.stem}.checks.yaml."
        problems.add(place, f"this example set belongs to no suite: none has the ref {show(entry.ref)}. {fix}")
    return problems.errors


def _nearest(entry: Entry, suites: list[Entry]) -> list[Entry]:
    def steps(suite: Entry) -> int:
        here, there = entry.path.parent.parts, suite.path.parent.parts
        return len(here) + len(there) - 2 * shared_start(here, there)

    fewest = min(map(steps, suites), default=0)
    return [suite for suite in suites if steps(suite) == fewest]
