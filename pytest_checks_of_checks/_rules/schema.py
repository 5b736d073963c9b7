"""The rule `json_schema`."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import unquote

from .._base import limits
from .._base.answers import Objection
from .._base.paths import format_path, parse_pointer, read, write
from .._base.text import did_you_mean, show
from .._base.values import MISSING, Json, Steps
from .._documents.reading import FORMATS
from .._documents.source import DocumentError, Place, Source, absolute
from .._findings.kinds import Kind
from .._findings.problems import Keys
from .._schemas import engine as schema_engine
from .._schemas.bundle import Bundle, Location
from .._schemas.clauses import Clause, clauses
from .._schemas.engine import SchemaError
from .._schemas.keywords import is_in_place
from .aims import Against, Aim
from .base import CompiledRule, Compiler, Twin
from .edits import Change, Edit


@dataclass(frozen=True)
class LostClause(Change):
    clause: Clause


class JsonSchema(CompiledRule):
    name = "json_schema"
    keys: ClassVar[Keys] = {"path": str, "schema": (str, dict, bool), "formats": bool, "refs": (list, str)}
    defaults: ClassVar[Mapping[str, Json]] = {"path": "$", "formats": True, "refs": []}

    def __init__(self, options: Mapping[str, Json], place: Place, context: Compiler) -> None:
        super().__init__(options, place, context)
        errors_before = len(context.problems.errors)
        root = _find_root(options["schema"], place / "schema", context)
        if root is None:
            return
        self.bundle = Bundle(context, *root, _read_refs(options["refs"], place / "refs", context))
        self._lenient: list[Location] = []
        self._inspect(context)
        if len(context.problems.errors) == errors_before:
            try:
                self.validator = self._build()
            except SchemaError as error:
                context.problems.add(place / "schema", f"the schema can't be used: {error}.")

    def _inspect(self, context: Compiler) -> None:
        bundle = self.bundle
        if _most_applications(bundle) > limits.SCHEMA_APPLICATIONS:
            message = (
                f"its references apply more than the limit of {limits.SCHEMA_APPLICATIONS:,} schemas to one value."
            )
            context.problems.add(self.place / "schema", message)
        for location in dict.fromkeys([bundle.root, *bundle.targets.values()]):
            try:
                schema_engine.check_against_draft(self._copy(location), bundle.documents[location.document].draft)
            except SchemaError as error:
                context.problems.add(bundle.place(location.below(error.steps)), f"this is no valid schema: {error}.")
        for location in bundle.reachable:
            keywords, place = bundle.keywords(location), bundle.place(location)
            patterns = [(keywords.get("pattern"), place / "pattern")]
            if isinstance(keywords.get("patternProperties"), dict):
                patterns += [(key, place / "patternProperties" / key) for key in keywords["patternProperties"]]
            for pattern, at in patterns:
                try:
                    if isinstance(pattern, str) and schema_engine.strict_pattern(pattern) != pattern:
                        self._lenient.append(location)
                except SchemaError as error:
                    context.problems.add(at, f"bad pattern {show(pattern, 60)}: {error}.")
            name = keywords.get("format")
            if self.options["formats"] and isinstance(name, str) and name not in schema_engine.known_formats():
                fix = did_you_mean(name, schema_engine.known_formats())
                message = f"the format {show(name)} is unknown, so it checks nothing. {fix}"
                context.problems.warn(Kind.UNKNOWN_FORMAT, place / "format", message)

    def _copy(self, location: Location) -> Json:
        return read(self.bundle.documents[location.document].value, location.steps)

    def _build(self, clause: Clause | None = None) -> Any:
        bundle = self.bundle
        resources = bundle.resources()
        if clause is not None:
            resources = bundle.resources(clause.location, clause.lost_from(self._copy(clause.location)))
        # Deepest first, since a rewritten key of patternProperties moves all that is under it.
        for index, steps in sorted(set(self._lenient), key=lambda location: -len(location.steps)):
            uri, value = resources[index]
            if isinstance(read(value, steps), dict):
                resources[index] = (uri, write(value, steps, schema_engine.with_strict_patterns(read(value, steps))))
        draft = bundle.documents[bundle.root.document].draft
        return schema_engine.build(resources, bundle.address(bundle.root), draft, formats=self.options["formats"])

    def violations(self, document: Json) -> Iterator[Objection]:
        value = read(document, self.path)
        return schema_engine.violations(self.validator, None if value is MISSING else value, self.path)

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
            self.validator = self._build(change.clause)
        else:
            super().adopt(change)

    def aims(self) -> Iterator[Aim]:
        yield Against(self.path, self.bundle, None, self.options["formats"])


def _most_applications(bundle: Bundle) -> int:
    """Forty definitions that each refer twice to the next would take the validator forever."""
    counts: dict[Location, int] = {}
    pending = [(location, False) for location in bundle.reachable]
    while pending:
        location, is_expanded = pending.pop()
        if is_expanded or location not in counts:
            inner = [target for edge, target in bundle.edges(location) if is_in_place(edge) or edge == ("not",)]
            counts[location] = 1 + sum(counts[target] for target in inner) if is_expanded else 1
            pending += [] if is_expanded else [(location, True), *((target, False) for target in inner)]
    return max(counts.values())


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


def _find_root(schema: Json, place: Place, context: Compiler) -> tuple[Place, Steps] | None:
    if not isinstance(schema, str):
        return place, ()
    name, _, fragment = schema.partition("#")
    file = absolute(place.source.path.parent / name)
    if not os.path.isfile(file):
        nearby = [entry.name for entry in file.parent.glob("*.json")] if os.path.isdir(file.parent) else []
        fix = "Save it beside the suite; nothing is fetched." if "://" in name else did_you_mean(file.name, nearby)
        context.problems.add(place, f"there is no schema file {show(name, 200)}. {fix}")
        return None
    try:
        source = context.read(file)
    except DocumentError as error:
        context.problems.unreadable(file, error)
        return None
    pointer = parse_pointer(unquote(fragment))
    if fragment[:1] not in ("", "/") or not isinstance(read(source.value, pointer), (dict, bool)):
        context.problems.add(place, f'{show(name)} has no schema at "#{fragment}". Use a pointer such as "#/$defs/x".')
        return None
    # A schema inside some other document is a document of its own, if it says which draft it follows.
    if "$schema" not in (source.value if isinstance(source.value, dict) else ()) and isinstance(
        read(source.value, (*pointer, "$schema")), str
    ):
        return Place(source, pointer), ()
    return Place(source), pointer


def _read_refs(refs: Json, place: Place, context: Compiler) -> list[Source]:
    sources = []
    for index, name in enumerate(context.problems.strings([refs] if isinstance(refs, str) else refs, place)):
        path = absolute(place.source.path.parent / name)
        if os.path.isdir(path):
            for file in sorted(Path(path).rglob("*")):
                with contextlib.suppress(DocumentError):  # a folder holds other things too
                    sources += [context.peek(file)] if file.suffix.lower() in FORMATS else []
            continue
        try:
            sources.append(context.peek(path))
        except DocumentError as error:
            context.problems.add(place / index, f"{show(name)}: {error}")
    return sources
