"""A change to the Python that a rule calls."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from ...._base.paths import read
from ...._base.values import MISSING, Json, Steps
from ...._documents.source import Position, relative
from ...._evaluation.runner import Runner
from ...._rules.aims import Decoded, Hinted, Several, Telling, Values, around
from ...._rules.base import Aim
from ...._rules.code_twins import CodeEdit
from ...._rules.python import Python
from ...._schemas.bundle import Bundle
from ...._schemas.standalone import standalone_bundle
from ...._search.hinted import decoded
from ...._usercode.constants import Constants, constants_in
from ...._usercode.own_modules import own_modules
from ..clauses import Blame, ChangedClause, RuleChange, Spot
from ..pattern_texts import pattern_change
from ..schemas.change import SchemaChange
from ..schemas.shapes import Shapes
from .hunks import Hunk, ModuleEdits
from .outline import CodeOutline, ModuleOutline, meaning_of

#: Each edit is blamed by running the module with and without it, so more than these count as one rewrite.
_MOST_EDITS = 30
_PATTERN_PAIRS = 6
_OLD_EDGES = 100


class CodeChange(RuleChange):
    def __init__(
        self, old: CodeOutline, new: CodeOutline, rule: Python, spot: Spot, old_with: Callable[[CodeEdit], Runner]
    ) -> None:
        """`old_with` runs the old check with an edit made to its code."""
        self._old, self._new, self._rule, self._spot, self._old_with = old, new, rule, spot, old_with
        self._arguments = [(*rule.path, *steps) for steps in rule.bound.values()]
        self._edits: dict[ChangedClause, tuple[ModuleEdits, Hunk]] = {}
        self.clauses: list[ChangedClause] = []
        for before, after in _paired(old.modules, new.modules):
            if before.meaning != after.meaning:
                edits = ModuleEdits(before, after)
                self._add(edits, edits.meant, is_doubtful=False)
            elif before.source != after.source and meaning_of(before.source) != meaning_of(after.source):
                # Code can reach what it doesn't name, as through `getattr`.
                edits = ModuleEdits(before, after)
                self._add(edits, edits.every, is_doubtful=True)

    def _add(self, edits: ModuleEdits, hunks: Sequence[Hunk], *, is_doubtful: bool) -> None:
        file = edits.new.file
        if not 0 < len(hunks) <= _MOST_EDITS:
            position = Position(file, edits.line(hunks[0]) if hunks else None)
            self.clauses.append(ChangedClause(position, "the code was rewritten", is_doubtful=is_doubtful))
            return
        for hunk in hunks:
            position = Position(file, edits.line(hunk))
            clause = ChangedClause(position, "the code changed", edits.diff(hunk), is_doubtful=is_doubtful)
            self.clauses.append(clause)
            self._edits[clause] = edits, hunk

    def leads(self, document: Json) -> Iterator[Aim]:
        for path in self._arguments:
            aims = itertools.chain(self._of_models(document, path), self._of_constants(path))
            yield from map(self._spot.lift_aim, aims)

    def _of_constants(self, path: Steps) -> Iterator[Aim]:
        old, new = self._constants
        lost, gained = _without(old, new), _without(new, old)
        for before, after in islice(itertools.product(lost.patterns, gained.patterns), _PATTERN_PAIRS):
            yield Telling(path, pattern_change(before, after))
        yield Hinted(path, _together(lost, gained))
        yield Hinted(path, _together(old, gained))

    @cached_property
    def _constants(self) -> tuple[Constants, Constants]:
        """Also of a module that only one version imports, which may register a rule without being named."""
        old_files = [module.file for module in self._old.modules]
        new_files = [module.file for module in self._new.modules]
        old_imports, new_imports = _imported_by(old_files), _imported_by(new_files)
        dropped = [old_imports[name] for name in sorted(old_imports.keys() - new_imports)]
        added = [new_imports[name] for name in sorted(new_imports.keys() - old_imports)]
        return constants_in(old_files + dropped), constants_in(new_files + added)

    def _of_models(self, document: Json, path: Steps) -> Iterator[Aim]:
        """Values for the differences between the models' own schemas, and then for the edges of the old ones."""
        value = next((read(inner, path) for inner in self._spot.inner_documents(document)), MISSING)
        near = [value if decoded(value) is MISSING else decoded(value)]
        for old, change in self._models:
            found = [
                each
                for clause in change.clauses
                for loosened in (True, False)
                for _, each in islice(change.values(clause, near, loosened=loosened), 2)
            ]
            yield Decoded(path, Values((), tuple(found)))
            yield Decoded(path, Several(tuple(islice(around((), old, formats=True), _OLD_EDGES))))

    @cached_property
    def _models(self) -> list[tuple[Bundle, SchemaChange]]:
        changes = []
        for schemas in zip(self._old.models, self._new.models, strict=False):
            old, new = (standalone_bundle(schema, self._rule.place.source.path) for schema in schemas)
            if old and new:
                changes.append((old, SchemaChange(Shapes(old, formats=True), Shapes(new, formats=True), (), Spot())))
        return changes

    def blame(self, documents: Sequence[Json]) -> list[list[Blame]]:
        """The edits without which the answer would be another. Failing that, those that turn it alone."""
        needed: list[list[Blame]] = [[] for _ in documents]
        enough: list[list[Blame]] = [[] for _ in documents]
        for edits, group in itertools.groupby(self._edits.items(), key=lambda each: each[1][0]):
            serving = [hunk for hunk in edits.every if hunk not in edits.meant]
            with_none, with_all = self._answers(edits, [], documents), self._answers(edits, edits.every, documents)
            for clause, (_, hunk) in group:
                others = [each for each in edits.every if each != hunk]
                _note(needed, clause, with_all, self._answers(edits, others, documents))
                _note(enough, clause, with_none, self._answers(edits, [*serving, hunk], documents))
        return [one or other for one, other in zip(needed, enough, strict=True)]

    def _answers(self, edits: ModuleEdits, hunks: Collection[Hunk], documents: Sequence[Json]) -> list[bool | None]:
        runner = self._old_with(CodeEdit(edits.old.name, 0, len(edits.old.source), edits.source_with(hunks)))
        return [glance.fails for glance in runner.glance(documents)]


def _note(blamed: list[list[Blame]], clause: ChangedClause, *answers: Sequence[bool | None]) -> None:
    for found, one, other in zip(blamed, *answers, strict=True):
        if {one, other} == {True, False}:
            found.append(Blame(clause))


def _paired(
    old: Sequence[ModuleOutline], new: Sequence[ModuleOutline]
) -> Iterator[tuple[ModuleOutline, ModuleOutline]]:
    """By name, and the renamed ones in their order. One that came or went shows in the module that imports it."""
    before, after = ({module.name: module for module in side} for side in (old, new))
    yield from ((before[name], module) for name, module in after.items() if name in before)
    lost = (module for name, module in before.items() if name not in after)
    yield from zip(lost, (module for name, module in after.items() if name not in before), strict=False)


def _imported_by(files: Sequence[Path]) -> dict[str, Path]:
    """By the path from the first file's folder, which is the same in both versions' trees."""
    if not files:
        return {}
    folder = files[0].parent
    return {relative(file, folder): file for file in own_modules(files, folder, folder, use_sys_path=False)}


def _without(own: Constants, other: Constants) -> Constants:
    return Constants(
        tuple(each for each in own.strings if each not in other.strings),
        tuple(each for each in own.numbers if each not in other.numbers),
        tuple(each for each in own.patterns if each not in other.patterns),
    )


def _together(one: Constants, other: Constants) -> Constants:
    return Constants(one.strings + other.strings, one.numbers + other.numbers, one.patterns + other.patterns)
