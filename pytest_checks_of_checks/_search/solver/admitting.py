"""From something that a schema allows to a valid value that shows it."""

from __future__ import annotations

from ..._base.values import Json
from ..._schemas.allowances import Allowance
from ..._schemas.bundle import Location
from . import choices
from .choices import all_of
from .goals import Route, Solver, _solve
from .nodes import NOTHING


class AdmittingSolver(Solver):
    def routes_to(self, location: Location) -> list[Route]:
        return self._routes.get(location, [])

    def admitting(self, allowance: Allowance, route: Route, value: Json) -> Json:
        """A value near this one that passes the schema by way of the allowance, or MISSING."""
        graph = self._original
        node = graph.nodes[allowance.location]
        goal = all_of(node, graph.normalise(allowance.location, dict(allowance.sort)))
        if allowance.without is not None:
            goal = all_of(goal, {"properties": {allowance.without: NOTHING}})
        if allowance.has_other_key:
            goal = all_of(goal, choices.with_additional_key(node, {}))
        for location, edge, target in reversed(route):
            goal = all_of(graph.nodes[location], self._through(location, edge, target, goal))
        return _solve([graph.root, goal], value)
