"""Where a plain run of the project never goes. A suite that lies there must not take a set from one that runs."""

from __future__ import annotations

import fnmatch
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .._documents.source import absolute
from .settings import Settings, SettingsError, find_settings


def matches_any(path: Path, patterns: Sequence[str]) -> bool:
    """As pytest matches `norecursedirs`: by name, or by the path's end where a pattern has a slash."""
    return any(_matches(path, pattern) for pattern in patterns)


def _matches(path: Path, pattern: str) -> bool:
    if "/" not in pattern:
        return fnmatch.fnmatch(path.name, pattern)
    return fnmatch.fnmatch(path.as_posix(), pattern if pattern.startswith("/") else f"*/{pattern}")


@dataclass(frozen=True)
class Barriers:
    unwalked: Sequence[str]
    checks_paths: Sequence[Path]
    ignored: Sequence[Path]
    ignored_globs: Sequence[Path]

    @staticmethod
    def around(folder: Path) -> Barriers:
        try:
            return Barriers._of(find_settings(folder))
        except SettingsError:  # pytest and the commands report it
            return Barriers._of(Settings(folder, {}))

    @staticmethod
    def _of(settings: Settings) -> Barriers:
        return Barriers(
            unwalked=settings.words("norecursedirs"),
            checks_paths=settings.paths("checks_paths"),
            ignored=list(_added_paths(settings, "--ignore")),
            ignored_globs=list(_added_paths(settings, "--ignore-glob")),
        )

    def before(self, file: Path) -> set[Path]:
        """The barriers on the way to the file, which may itself be one."""
        return {path for path in (file, *file.parents) if self._stops_at(path, is_folder=path != file)}

    def _stops_at(self, path: Path, *, is_folder: bool) -> bool:
        if any(each.is_relative_to(path) for each in self.checks_paths):
            return False
        if self.checks_paths and not any(path.is_relative_to(each) for each in self.checks_paths):
            # The files in an outside folder are behind that folder, all of them alike.
            return is_folder or any(each.is_relative_to(path.parent) for each in self.checks_paths)
        if path in self.ignored or any(fnmatch.fnmatch(str(path), str(glob)) for glob in self.ignored_globs):
            return True
        return is_folder and matches_any(path, self.unwalked)


def _added_paths(settings: Settings, option: str) -> Iterator[Path]:
    """The values of an option in `addopts`."""
    words = settings.words("addopts")
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, _, value = word.partition("=")
        if name == option:
            yield absolute(settings.folder / (value or following))
