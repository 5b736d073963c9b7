"""From something that a schema allows to a valid value that shows it, and proofs that there is none."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Collection
from functools import cached_property

from ..._base.paths import read, write
from ..._base.values import MISSING, Json, Steps
from ..._schemas.allowances import Allowance
from ..._schemas.bundle import Location
from ..._schemas.clauses import Clause
from ..._schemas.focus import Parents
from . import choices
from .choices import all_of, none_of
from .goals import Route, Solver, solve
from .graph import Graph
from .nodes import NOTHING, Node
from .refutation import Refuter

_PROOF_BUDGET = 400
_LEVELS_ABOVE = 6
#: An object with more properties is changed at one of them, without going through all the others.
_WIDE = 30
_IMPLIED = "other keywords imply it, or leave no value that it would decide"


class AdmittingSolver(Solver):
    def routes_to(self, location: Location) -> list[Route]:
        return self._routes.get(location, [])

    def admitting(self, allowance: Allowance, route: Route, value: Json) -> Json:
        """A value near this one that passes the schema by way of the allowance, or MISSING."""
        return solve([self._original.root, self._along(route, self._goal(allowance), self._original)], value)

    def _goal(self, allowance: Allowance) -> Node:
        graph, location = self._original, allowance.location
        node = graph.nodes[location]
        parts = [node, graph.normalise(location, dict(allowance.sort))]
        if allowance.without is not None:
            parts.append({"properties": {allowance.without: NOTHING}})
        if allowance.has_other_key:
            parts.append(choices.with_additional_key(node, {}))
        if allowance.failing:
            parts.append({"not": graph.normalise(location, dict(allowance.failing))})
        if union := allowance.failing_union:
            branches = [node[union.under][index] for index in union.branches]
            parts.append(none_of(branches) if union.kind == "anyOf" else {"anyOf": _overlaps(branches)})
        return all_of(*parts)

    def _along(self, route: Route, goal: Node, graph: Graph) -> Node:
        for location, edge, target in reversed(route):
            goal = all_of(graph.nodes[location], self._through(location, edge, target, goal))
        return goal

    def locally(self, wanted: Clause | Allowance, route: Route, value: Json) -> Json:
        """For a wide object: the value with one member changed, found without a look at the others. Or MISSING."""
        if not isinstance(value, dict):
            return MISSING
        for position, (location, edge, target) in enumerate(route):
            if edge[0] == "properties" and self._is_wide(location):
                member = self._member(wanted, route[position + 1 :], target, value.get(str(edge[1]), MISSING))
                return member if member is MISSING else {**value, str(edge[1]): member}
            if edge[0] not in ("$ref", "allOf"):
                return MISSING
        return self._with_other_keys(wanted, value) if self._is_wide(wanted.location) else MISSING

    def _is_wide(self, location: Location) -> bool:
        return len(self._original.nodes[location].get("properties", ())) > _WIDE

    def _member(self, wanted: Clause | Allowance, route: Route, start: Location, value: Json) -> Json:
        if isinstance(wanted, Allowance):
            return solve([self._along(route, self._goal(wanted), self._original)], value)
        with self._without(wanted):
            goal = self._along(route, all_of(self._twin.nodes[wanted.location], self._broken(wanted)), self._twin)
            return solve([goal, {"not": self._original.nodes[start]}], value)

    def _with_other_keys(self, wanted: Clause | Allowance, value: dict[str, Json]) -> Json:
        if isinstance(wanted, Clause):
            is_required = wanted.steps[:1] == ("required",)
            return (
                write(value, (read(self._bundle.keywords(wanted.location), wanted.steps),), MISSING)
                if is_required
                else MISSING
            )
        if wanted.without is not None:
            return write(value, (wanted.without,), MISSING)
        for name in wanted.sort.get("required", ()):
            member = solve([self._original.nodes[wanted.location]["properties"][name]], value.get(name, MISSING))
            return member if member is MISSING else {**value, name: member}
        return MISSING

    def why_dead(self, wanted: Clause | Allowance) -> str | None:
        """Where it is proved that no document tells the schema from the one without the clause or the allowance."""
        if not self._edges.is_local or self._is_wide(wanted.location):
            return None
        with contextlib.suppress(RecursionError, UnicodeError):
            if isinstance(wanted, Allowance):
                is_dead = self._never_decides(wanted.location, self._goal(wanted), self._original)
                return "no valid document has it" if is_dead else None
            with self._without(wanted):
                goal = all_of(self._twin.nodes[wanted.location], self._broken(wanted))
                return _IMPLIED if self._never_decides(wanted.location, goal, self._twin) else None
        return None

    @cached_property
    def _edges(self) -> Parents:
        return Parents(self._bundle)

    def _never_decides(self, location: Location, goal: Node, graph: Graph) -> bool:
        """`goal` is what a value must be for the edit to change this schema's answer. `graph` has the looser one."""
        refuter = Refuter(_PROOF_BUDGET)
        above = self._edges.towards(location)

        def is_hidden(here: Location, wanted: Node, levels: int) -> bool:
            if refuter.refutes([wanted]):
                return True
            if here == self._bundle.root or not levels:
                return False
            # Above these, a looser schema may make the whole stricter, so the proof must end below them.
            return all(
                edge[0] not in ("not", "if", "contains", "oneOf")
                and is_hidden(parent, self._deciding((parent, edge, here), wanted, graph, above), levels - 1)
                for parent, edge in self._edges.edges[here]
            )

        return is_hidden(location, goal, _LEVELS_ABOVE)

    def _deciding(
        self, step: tuple[Location, Steps, Location], inner: Node, graph: Graph, edited: Collection[Location]
    ) -> Node:
        """What a value must be for a change at the edge's end to change the answer at its start."""
        parent, edge, target = step
        node = graph.nodes[parent]
        if edge[0] == "anyOf":
            branches = (parent.below(("anyOf", at)) for at in range(len(node["anyOf"])))
            return all_of(node, inner, none_of([graph.nodes[each] for each in branches if each not in edited]))
        return all_of(node, self._through(parent, edge, target, inner))


def _overlaps(branches: list[Node]) -> list[Node]:
    return [all_of(one, other) for one, other in itertools.combinations(branches, 2)]
