"""The rule `json_schema`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from .._base.answers import Objection
from .._base.paths import format_path, read, write
from .._base.values import MISSING, Json, Steps
from .._documents.source import Place
from .._findings.problems import Keys
from .._schemas import engine as schema_engine
from .._schemas.bundle import Location
from .._schemas.clauses import Clause, clauses
from .._schemas.ecma import strict_pattern, with_strict_patterns
from .._schemas.library import SchemaError
from .._schemas.narrowing import narrowed
from .._schemas.parts import Piece
from .._schemas.slow_patterns import PatternLimit, TimedPattern
from .aims import Against, Aim, around
from .base import CompiledRule, Compiler, Twin
from .edits import Change, Edit
from .schema_loading import load_schema, load_shared, pattern_uses


@dataclass(frozen=True)
class LostClause(Change):
    clause: Clause


class JsonSchema(CompiledRule):
    name = "json_schema"
    keys: ClassVar[Keys] = {
        "path": str,
        "schema": (str, dict, bool),
        "formats": bool,
        "refs": (list, str),
        "only": list,
        "except": list,
    }
    defaults: ClassVar[Mapping[str, Json]] = {"path": "$", "formats": True, "refs": [], "only": None, "except": []}

    def __init__(self, options: Mapping[str, Json], place: Place, context: Compiler) -> None:
        super().__init__(options, place, context)
        takes_parts = options["only"] is not None or bool(options["except"])
        load = load_shared if takes_parts else load_schema
        loaded = load(options, place, context)
        if loaded is None:
            return
        self.bundle = narrowed(loaded.bundle, self._own(loaded.pieces, context)) if takes_parts else loaded.bundle
        uses = list(pattern_uses(self.bundle))
        self._lenient = {*loaded.lenient, *(use.location for use in uses if strict_pattern(use.pattern) != use.pattern)}
        self._limit = PatternLimit(
            on_values={strict_pattern(use.pattern) for use in uses if not use.is_on_keys},
            on_keys=sorted({strict_pattern(use.pattern) for use in uses if use.is_on_keys}),
        )
        self._lost: Clause | None = None
        self._timed: Any = None
        try:
            self.validator = self._build()
        except SchemaError as error:
            context.problems.add(place / "schema", f"the schema can't be used: {error}.")

    def _own(self, pieces: list[Piece], context: Compiler) -> list[Piece]:
        """A part that the schema has lost is no error: its check then misses its bad cases, and says which."""
        problems = context.problems
        left_out = set(problems.strings(self.options["except"], self.place / "except"))
        pieces = [piece for piece in pieces if piece.part not in left_out]
        if self.options["only"] is None:
            return pieces
        problems.filled(self.options["only"], self.place / "only")
        wanted = problems.strings(self.options["only"], self.place / "only")
        return [piece for piece in pieces if piece.part in wanted]

    def _copy(self, location: Location) -> Json:
        return read(self.bundle.documents[location.document].value, location.steps)

    def _build(self, keywords: dict[str, type] | None = None) -> Any:
        bundle, clause = self.bundle, self._lost
        if clause is None:
            resources = bundle.resources()
        else:
            resources = bundle.resources(clause.location, clause.lost_from(self._copy(clause.location)))
        # Deepest first, since a rewritten key of patternProperties moves all that is under it.
        for index, steps in sorted(self._lenient, key=lambda location: -len(location.steps)):
            uri, value = resources[index]
            if isinstance(read(value, steps), dict):
                resources[index] = (uri, write(value, steps, with_strict_patterns(read(value, steps))))
        draft = bundle.documents[bundle.root.document].draft
        address = bundle.address(bundle.root)
        return schema_engine.build(resources, address, draft, formats=self.options["formats"], keywords=keywords)

    def _timed_validator(self) -> Any:
        if self._timed is None:
            self._timed = self._build({"pattern": TimedPattern})
        return self._timed

    def violations(self, document: Json) -> Iterator[Objection]:
        value = read(document, self.path)
        value = None if value is MISSING else value
        self._limit.rehearse(value, self._timed_validator)
        return schema_engine.violations(self.validator, value, self.path)

    def clause_twins(self, weaker: bool) -> Iterator[Twin]:
        for clause in clauses(self.bundle, formats=self.options["formats"], weaker=weaker):
            location = clause.location
            subject = _subject(location.steps)
            yield Twin(
                f"{' '.join(map(str, subject[-2:]))} {clause.name}",
                clause.text + (f" of {format_path(subject)}" if subject else ""),
                self.bundle.place(location.below(clause.steps)),
                (*self.path, *subject),
                Edit(LostClause(clause)),
                Against(self.path, self.bundle, clause, self.options["formats"]),
            )

    def adopt(self, change: Change) -> None:
        if isinstance(change, LostClause):
            self._lost, self._timed = change.clause, None
            self.validator = self._build()
        else:
            super().adopt(change)

    def aims(self) -> Iterator[Aim]:
        yield Against(self.path, self.bundle, None, self.options["formats"])

    def edges(self) -> Iterator[Aim]:
        return around(self.path, self.bundle, formats=self.options["formats"])


def _subject(steps: Steps) -> Steps:
    """The names on the way to a subschema, which is how its author thinks of it."""
    subject: list[str | int] = []
    remaining = iter(steps)
    for step in remaining:
        if step in ("properties", "definitions", "$defs"):
            subject.append(next(remaining, ""))
        elif step in ("patternProperties", "dependencies", "dependentSchemas"):
            next(remaining, "")
        elif step == "items":
            subject.append(0)
    return tuple(subject)
