"""Changed files that a rule's code may rest on, beside the statements that a `python` rule is seen to reach."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...._base.paths import read
from ...._base.values import shared_start
from ...._documents.source import Position
from ...._loading.discovery import kind_by_name
from ...._model.suite import LoadedSuite
from ...._rules.base import CompiledRule
from ...._rules.command import Command
from ...._rules.python import Python
from ...._usercode.own_modules import own_modules
from ..clauses import ChangedClause, hints_in
from ..earlier import Earlier, reading_context
from ..git import History, is_shared
from .outline import meaning_of

#: Many programs keep their settings in these, so a change there is seldom about this one.
_SHARED_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", ".editorconfig")


class ChangedFiles:
    def __init__(self, suite: LoadedSuite, history: History, earlier: Earlier) -> None:
        self._suite, self._history, self._earlier = suite, history, earlier

    def __call__(self, rule: CompiledRule) -> list[ChangedClause]:
        named = self._named_by(rule)
        compared = {module.file for module in rule.modules} if isinstance(rule, Python) else set()
        imported = own_modules([*named, *compared], self._suite.path.parent, self._suite.project)
        sure = {*named, *self._data_of({*named, *compared})}
        possible = {*imported, *self._perhaps_data_of({*named, *compared, *imported})}
        if isinstance(rule, Command):
            for file in self._settings_of(rule):
                (possible if file.name in _SHARED_SETTINGS else sure).add(file)
        if not compared:
            sure |= imported
        files = [*sorted(sure - compared), *sorted(possible - sure - compared)]
        return [self._clause(file, is_doubtful=file not in sure) for file in files if self._has_changed(file)]

    def _named_by(self, rule: CompiledRule) -> set[Path]:
        context = reading_context(self._suite.project)
        context.compile(read(rule.place.source.value, rule.place.steps), rule.place)
        return {*context.inputs, *(excerpt.file for excerpt in rule.excerpts())}

    def _data_of(self, files: set[Path]) -> Iterator[Path]:
        """Code may open any file, so one whose name it holds counts."""
        words = self._words_in(files)
        for name in self._history.changed:
            file = self._history.root / name
            if file.name in words and file.suffix not in ("", ".py") and not kind_by_name(file):
                yield file

    def _perhaps_data_of(self, files: set[Path]) -> Iterator[Path]:
        """Code may also put a name together, or list a folder."""
        words = self._words_in({file for file in files if file.suffix == ".py"})
        for name in (*self._history.changed, *self._history.added):
            file = self._history.root / name
            is_data = file.suffix != ".py" and not kind_by_name(file) and file not in self._suite.inputs
            if is_data and words.intersection((file.name, file.stem, file.parent.name)):
                yield file

    def _words_in(self, files: set[Path]) -> set[str]:
        code = b"\n".join(file.read_bytes() for file in files if self._is_own(file))
        return set(map(os.fsdecode, re.findall(rb"[\w.-]+", code)))

    def _settings_of(self, rule: Command) -> Iterator[Path]:
        """The edited files, in the folders above the suite, that have a usual name or start with the program's."""
        programs = tuple(Path(word).stem for word in rule.argv[:3] if len(Path(word).stem) > 2)
        for name in (*self._history.changed, *self._history.added):
            file = self._history.root / name
            is_its_own = file.name.lstrip(".").startswith(programs) and file not in self._suite.inputs
            if rule.folder.is_relative_to(file.parent) and (is_its_own or file.name in _SHARED_SETTINGS):
                yield file

    def _is_own(self, file: Path) -> bool:
        return self._history.name_of(file) is not None and not is_shared(file, self._history.root)

    def _versions(self, file: Path) -> list[bytes]:
        return [each.read_bytes() if each.is_file() else b"" for each in (self._earlier.trees.in_old(file), file)]

    def _has_changed(self, file: Path) -> bool:
        if not self._is_own(file) or not self._history.differs(file):
            return False
        old, new = self._versions(file)
        return meaning_of(old) != meaning_of(new) if file.suffix == ".py" else old != new

    def _clause(self, file: Path, *, is_doubtful: bool) -> ChangedClause:
        old, new = (data.decode(errors="replace").splitlines() for data in self._versions(file))
        shared = set(old) & set(new)
        hints = hints_in("\n".join(line for line in (*new, *old) if line not in shared))
        position = Position(file, min(shared_start(old, new) + 1, len(new)) or None)
        return ChangedClause(position, f"{file.name} changed", is_doubtful=is_doubtful, hints=hints)
