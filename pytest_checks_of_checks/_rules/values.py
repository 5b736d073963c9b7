"""Rules on one value: present, enum, min_items and each_has."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar

from .._base.paths import read
from .._base.text import count, show, some
from .._base.values import MISSING, Json, identity, is_empty, kind_of
from .._documents.source import Place
from .._findings.problems import Keys
from .aims import Aim, InItem, Length, Values
from .base import CompiledRule, Twin, Violation

if TYPE_CHECKING:
    from .context import Context

_EMPTY: tuple[Json, ...] = ("", [], {}, None)


class ValueSet:
    """Membership by JSON equality, with a missing value read as null."""

    def __init__(self, values: list[Json]) -> None:
        self.values = list({identity(value): value for value in values}.values())
        self._identities = frozenset(map(identity, values))

    def __contains__(self, value: Json) -> bool:
        if type(value) is not str:
            value = identity(None if value is MISSING else value)
        return value in self._identities

    def without(self, index: int) -> ValueSet:
        return ValueSet(self.values[:index] + self.values[index + 1 :])


class Present(CompiledRule):
    name = "present"
    keys: ClassVar[Keys] = {"path": str}
    allows_empty = False

    def violations(self, document: Json) -> Iterator[Violation]:
        value = read(document, self.path)
        if value is MISSING:
            yield Violation(self.path, "is missing")
        elif is_empty(value) and not self.allows_empty:
            yield Violation(self.path, "is empty", value)

    def clause_twins(self, weaker: bool) -> Iterator[Twin]:
        if weaker:
            aim = Values(self.path, _EMPTY)
            yield self.twin("empty", "the ban on an empty value", None, self.but(allows_empty=True), aim)

    def aims(self) -> Iterator[Aim]:
        yield Values(self.path, (MISSING, "", "x"))


class Enum(CompiledRule):
    name = "enum"
    keys: ClassVar[Keys] = {"path": str, "values": list}
    allows_others = False

    def __init__(self, options: Mapping[str, Json], place: Place, context: Context) -> None:
        super().__init__(options, place, context)
        context.problems.filled(options["values"], place / "values")
        self.allowed = ValueSet(options["values"])
        self.message = f"is not one of {some([show(value, 30) for value in self.allowed.values], 8)}"

    def violations(self, document: Json) -> Iterator[Violation]:
        value = read(document, self.path)
        if value not in self.allowed and not (self.allows_others and not is_empty(value)):
            yield Violation(self.path, self.message, value)

    def clause_twins(self, weaker: bool) -> Iterator[Twin]:
        if weaker:
            aim = Values(self.path, ("unlisted", "not listed either", -1))
            yield self.twin("unlisted", "the list of values", "values", self.but(allows_others=True), aim)
            return
        for index, value in enumerate(self.allowed.values):
            build = self.but(allowed=self.allowed.without(index))
            yield self.twin(show(value), f"the value {show(value)}", "values", build, Values(self.path, (value,)))

    def aims(self) -> Iterator[Aim]:
        yield Values(self.path, ("unlisted", *self.allowed.values))


class MinItems(CompiledRule):
    name = "min_items"
    keys: ClassVar[Keys] = {"path": str, "min": int}

    def __init__(self, options: Mapping[str, Json], place: Place, context: Context) -> None:
        super().__init__(options, place, context)
        self.least: int = options["min"]
        context.problems.at_least(self.least, place / "min", 0)

    def violations(self, document: Json) -> Iterator[Violation]:
        return self._shape_violations(read(document, self.path))

    def _shape_violations(self, value: Json) -> Iterator[Violation]:
        if not isinstance(value, list):
            yield Violation(self.path, f"is {kind_of(value)}, not a list", value)
        elif len(value) < self.least:
            yield Violation(self.path, f"has {count(len(value), 'item')}, fewer than {self.least}", value)

    def clause_twins(self, weaker: bool) -> Iterator[Twin]:
        moved = self.least + (-1 if weaker else 1)
        if moved >= 0:
            aim = Length(self.path, min(moved, self.least))
            yield self.twin("min", f"the bound min: {self.least}", "min", self.but(least=moved), aim)

    def aims(self) -> Iterator[Aim]:
        yield Values(self.path, ("x", []))
        yield Length(self.path, self.least)


class EachHas(MinItems):
    name = "each_has"
    keys: ClassVar[Keys] = {"path": str, "fields": list, "min": int}
    defaults: ClassVar[Mapping[str, Json]] = {"min": 0}

    def __init__(self, options: Mapping[str, Json], place: Place, context: Context) -> None:
        super().__init__(options, place, context)
        context.problems.filled(options["fields"], place / "fields")
        self.fields = list(dict.fromkeys(context.problems.strings(options["fields"], place / "fields")))

    def violations(self, document: Json) -> Iterator[Violation]:
        value = read(document, self.path)
        items = [] if value is MISSING else value
        yield from self._shape_violations(items)
        for index, item in enumerate(items if isinstance(items, list) else ()):
            if not isinstance(item, dict):
                yield Violation((*self.path, index), f"is {kind_of(item)}, not an object", item)
                continue
            for field in self.fields:
                if is_empty(item.get(field)):
                    message = "is empty" if field in item else "is missing"
                    yield Violation((*self.path, index, field), message, item.get(field, MISSING))

    def clause_twins(self, weaker: bool) -> Iterator[Twin]:
        yield from super().clause_twins(weaker)
        for field in self.fields if weaker else ():
            build = self.but(fields=[other for other in self.fields if other != field])
            aim = InItem(self.path, Values((field,), (MISSING,)))
            yield self.twin(field, f"the field {show(field)}", "fields", build, aim)

    def aims(self) -> Iterator[Aim]:
        complete = dict.fromkeys(self.fields, "x")
        yield from super().aims()
        yield InItem(self.path, Values((), (complete, *({**complete, field: ""} for field in self.fields))))
