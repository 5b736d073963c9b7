"""What runs in the earlier version's own process."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ..._findings.finding import Finding
from ..._loading.discovery import CHECK_KEYS, Entry
from ..._loading.settings import read_settings
from ..._loading.workspace import Workspace
from ..._model.suite import SuiteId
from .git import is_shared
from .version import OldSuite, version_of

_OUR_PACKAGE = __name__.partition(".")[0]


class Trees(NamedTuple):
    work: Path
    old: Path

    def in_old(self, path: Path) -> Path:
        """What is installed, or lies outside the work tree, has only one version."""
        for root in (self.work, self.work.resolve()):
            if path.is_relative_to(root) and not is_shared(path, root):
                return self.old / path.relative_to(root)
        return path

    def in_work(self, path: Path) -> Path:
        return self.work / path.relative_to(self.old) if path.is_relative_to(self.old) else path


class _OldModules:
    """An editable install finds the work tree's modules by means of its own, whatever `sys.path` says."""

    def __init__(self, trees: Trees) -> None:
        self._trees = trees

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        specs = (finder.find_spec(name, path, target) for finder in others)
        spec = next(filter(None, specs), None)
        if spec is None or not spec.has_location or name.partition(".")[0] == _OUR_PACKAGE:
            return spec
        file = Path(str(spec.origin))
        home = file.parent.parent if file.stem == "__init__" else file.parent
        if self._trees.in_old(home) == home or home.is_relative_to(self._trees.old):
            return spec
        if old := PathFinder.find_spec(name, [str(self._trees.in_old(home))]):
            return old
        raise ModuleNotFoundError(f"the earlier version has no module {name!r}", name=name)


def settle(trees: Trees, import_path: Sequence[str], cwd: Path, project: Path) -> None:
    """Have this process, and the commands that it starts, see the old tree wherever they would see the work tree."""
    sys.path[:] = [str(trees.in_old(Path(entry))) for entry in import_path]
    moved = [entry for entry in sys.path if entry not in import_path]
    inherited = [
        str(trees.in_old(Path(each).absolute())) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each
    ]
    os.environ["PYTHONPATH"] = os.pathsep.join([*inherited, *moved])
    if settings := read_settings(trees.in_old(project)):
        settings.extend_import_path()
    sys.meta_path.insert(0, _OldModules(trees))
    os.makedirs(trees.in_old(cwd), exist_ok=True)
    os.chdir(trees.in_old(cwd))


@functools.cache
def _workspace(named: tuple[Path, ...], project: Path, pack_only: bool) -> Workspace:
    return Workspace([project, *named], project, pack_only=pack_only)


def load(suite: SuiteId, named: tuple[Path, ...], project: Path, pack_only: bool) -> OldSuite | list[Finding] | None:
    """Its errors if it has any, and None if there was no such suite."""
    workspace = _workspace(named, project, pack_only)
    entry = workspace.entry(suite.file) if suite.file.is_file() else None
    if entry is None or entry.kind != "suite":
        return None
    if suite.name:
        match = workspace.matches(entry).get(suite.name)
        if match is None:
            return None if entry.place and entry.error is None else workspace.load(entry).errors
        entry = match
    reading = workspace.load(entry)
    return version_of(reading.suite) if reading.suite else reading.errors or None


def suites(named: tuple[Path, ...], project: Path, pack_only: bool) -> dict[SuiteId, list[str]]:
    """Each suite of the project, with the ids of its checks. None of them is loaded."""
    workspace = _workspace(named, project, pack_only)
    return {entry.id: _check_ids(entry) for entry in workspace.suites_near(project / "any") if not entry.has_for_each}


def _check_ids(suite: Entry) -> list[str]:
    lists = [suite.value[key] for key in CHECK_KEYS if isinstance(suite.value.get(key), list)]
    return [str(check["id"]) for checks in lists for check in checks if isinstance(check, dict) and "id" in check]
