"""A change to a rule's schema."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from ...._base.paths import read
from ...._base.values import MISSING, Json, Steps, members
from ...._rules.aims import Values
from ...._rules.base import Aim
from ...._schemas.engine import keyword_test
from ...._schemas.keywords import is_in_place
from ...._search.solver.nodes import meets
from ..clauses import Blame, ChangedClause, RuleChange, Spot
from .pairs import Link, Pair, pair_up
from .shapes import NEW, OLD, Shapes, compare_shapes
from .solving import DifferenceSolver


class SchemaChange(RuleChange):
    is_solved = True

    def __init__(self, old: Shapes, new: Shapes, path: Steps, spot: Spot) -> None:
        compare_shapes(old, new)
        self._path, self._spot = path, spot
        self._is_exact = old.is_exact and new.is_exact
        self._pairs = pair_up(old, new)
        self._changes = {change.clause: (pair, change) for pair in self._pairs for change in pair.changes}
        self.clauses = sorted(self._changes, key=lambda each: (each.position.file, each.position.line or 0))
        if self.clauses:
            self._solver = DifferenceSolver(self._pairs)

    def aims(self, clause: ChangedClause, documents: Sequence[Json], *, loosened: bool) -> Iterator[tuple[int, Aim]]:
        near = [next(self._values(document), MISSING) for document in documents]
        for at, value in self.values(clause, near, loosened=loosened != self._spot.inverts):
            yield at, self._spot.lift_aim(Values(self._path, (value,)))

    def leads(self, document: Json) -> Iterator[Aim]:
        near = next(self._values(document), MISSING)
        values = (self._solver.any_value(side, near) for side in (OLD, NEW))
        yield self._spot.lift_aim(Values(self._path, tuple(each for each in values if each is not MISSING)))

    def values(self, clause: ChangedClause, near: Sequence[Json], *, loosened: bool) -> Iterator[tuple[int, Json]]:
        return self._solver.values(*self._changes[clause], NEW if loosened else OLD, near)

    def _values(self, document: Json) -> Iterator[Json]:
        return (read(inner, self._path) for inner in self._spot.inner_documents(document))

    def blame(self, documents: Sequence[Json]) -> list[list[Blame]]:
        blamed: list[list[Blame]] = [[] for _ in documents]
        for document, found in zip(documents, blamed, strict=True):
            with contextlib.suppress(RecursionError, UnicodeError):
                for value in self._values(document):
                    found += self._deciding(None if value is MISSING else value)
        return blamed

    def _deciding(self, whole: Json) -> Iterator[Blame]:
        """Down every link on which the versions answer differently."""
        pending: list[tuple[Pair, Steps, Json]] = [(self._pairs[0], self._spot.lift_path(self._path), whole)]
        seen = set()
        for pair, steps, value in pending:
            answers = [meets(node, value) for node in pair.nodes]
            if answers[OLD] == answers[NEW] or (pair, steps) in seen:
                continue
            seen.add((pair, steps))
            for change in pair.changes:
                if [meets(part, value) for part in change.parts] == answers:
                    yield Blame(change.clause, (*steps, *change.member))
            for link in pair.links:
                pending += [(link.pair, (*steps, *below), part) for below, part in _parts(pair, link, value)]

    def is_harmless(self, clause: ChangedClause) -> bool:
        return self._is_exact and self._solver.is_proved_harmless(*self._changes[clause])


def _parts(pair: Pair, link: Link, value: Json) -> list[tuple[Steps, Json]]:
    """Those of the value that the link's schemas are applied to."""
    keyword, node = str(link.edge[0]), pair.nodes[NEW]
    if is_in_place(link.edge) or keyword == "not":
        return [((), value)]
    if keyword in ("properties", "prefixItems"):
        return [((key,), item) for key, item in members(value) if key == link.edge[1]]
    if keyword in ("items", "unevaluatedItems", "contains"):
        start = 0 if keyword == "contains" else len(node.get("prefixItems", ()))
        return [((key,), item) for key, item in members(value) if isinstance(key, int) and key >= start]
    named = value if isinstance(value, dict) else {}
    if keyword == "propertyNames":
        return [((key,), key) for key in named]
    if keyword == "patternProperties":
        return [((key,), item) for key, item in named.items() if keyword_test("pattern", link.edge[1])(key)]
    return [((key,), item) for key, item in named.items() if key not in node.get("properties", ())]
