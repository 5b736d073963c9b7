"""Repairing a value until it meets a list of schemas, changing as little of it as it can.

A value is first built for the keywords that leave no choice. Only an `anyOf`, `oneOf`, `if` or `not`
that it then fails is branched on, so a union of fifty alternatives costs little.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ..._base.values import MISSING, Json, ValueSet
from . import scalars
from .choices import ways_to_meet
from .nodes import TYPES, Node, meets, meets_choice, meets_itself, nodes_for_index, nodes_for_key, type_of

_Choice = tuple[Node, str]
_DEEPEST = 40
_NUMERIC = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "unlike")
_HINTED_BY = {
    "object": ("properties", "required", "additionalProperties", "patternProperties"),
    "array": ("items", "prefixItems", "contains"),
    "integer": ("minimum", "maximum"),
}


class Search:
    """One goal's search. Its budget is counted in steps, not time, so the result is always the same."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._depth = 0
        self._solved: dict[tuple[int, ...], tuple[Json, object]] = {}

    def solve(self, nodes: list[Node], base: Json = MISSING) -> Json:
        """MISSING when it finds none."""
        key = (id(base), *map(id, nodes))
        if key not in self._solved:
            # A schema that needs itself finds this placeholder. The inputs are held to keep their ids theirs.
            self._solved[key] = MISSING, (nodes, base)
            if base is not MISSING and all(meets(node, base) for node in nodes):
                self._solved[key] = base, (nodes, base)
            elif self._depth < _DEEPEST:
                self._depth += 1
                self._solved[key] = self._branch([], [], nodes, base), (nodes, base)
                self._depth -= 1
        return self._solved[key][0]

    def _branch(self, settled: list[Node], choices: list[_Choice], added: list[Node], base: Json) -> Json:
        self._budget -= 1
        if self._budget < 0:
            return MISSING
        settled, choices, seen = list(settled), list(choices), set(map(id, settled))
        pending = list(added)
        for node in pending:
            if id(node) not in seen:
                seen.add(id(node))
                settled.append(node)
                pending += node.get("allOf", ())
                choices += [(node, key) for key in ("if", "anyOf", "oneOf", "not") if key in node]
        first: tuple[Json, _Choice] | None = None
        for value in self._candidates(settled, base):
            unmet = next((choice for choice in choices if not meets_choice(*choice, value)), None)
            if unmet is None:
                return value
            first = first or (value, unmet)
            if isinstance(value, (dict, list)) and value:
                break  # mending this one beats starting again with another type
        if first is not None:
            rest = [choice for choice in choices if choice is not first[1]]
            for way in ways_to_meet(*first[1], first[0]):
                value = self._branch(settled, rest, [way], base)
                if value is not MISSING or self._budget < 0:
                    return value
        return MISSING

    def _candidates(self, nodes: list[Node], base: Json) -> Iterator[Json]:
        def fitting(values: Iterator[Json] | list[Json]) -> Iterator[Json]:
            return (each for each in values if each is not MISSING and all(meets_itself(node, each) for node in nodes))

        if listed := next((node["enum"] for node in nodes if "enum" in node), None):
            yield from islice(fitting([base, *listed.values]), 50)
            return
        for name in _types(nodes, base):
            if name == "object":
                yield from islice(fitting(self._objects(nodes, base if isinstance(base, dict) else {})), 1)
            elif name == "array":
                yield from islice(fitting(self._arrays(nodes, base if isinstance(base, list) else [])), 1)
            elif name == "string":
                yield from islice(fitting(scalars.strings(nodes, base)), 3)
            elif name in ("integer", "fraction") and not any(key in node for node in nodes for key in _NUMERIC):
                yield from islice(fitting([1, 2] if name == "integer" else [0.5]), 2)
            elif name in ("integer", "fraction"):
                yield from islice(fitting(n for n in scalars.numbers(nodes, base) if type_of(n) == name), 2)
            else:
                yield from fitting([None] if name == "null" else [base is not False, base is False])

    def _objects(self, nodes: list[Node], base: dict[str, Json]) -> Iterator[Json]:
        required = dict.fromkeys(name for node in nodes for name in node.get("required", ()))
        names = [{"type": frozenset(["string"])}, *(node["propertyNames"] for node in nodes if "propertyNames" in node)]

        def member(key: str, *extra: Node, start: Json = MISSING) -> Json:
            if not all(meets(name, key) for name in names):
                return MISSING
            own = [each for node in nodes for each in nodes_for_key(node, key)]
            return self.solve([*own, *extra], base.get(key, start))

        value = {}
        for key in {**required, **base}:
            value[key] = member(key)
            if value[key] is MISSING and key in required:
                return
        value = {key: value[key] for key in {**base, **required} if value[key] is not MISSING}
        for name, wanted in (node["someKey"] for node in nodes if "someKey" in node):
            keys = (key for key in self._keys(nodes, [*names, name], value) if meets(name, key))
            found = ((key, member(key, wanted, start=value.get(key, MISSING))) for key in islice(keys, 8))
            key, item = next((pair for pair in found if pair[1] is not MISSING), ("", MISSING))
            if item is MISSING:
                return
            value[key], required[key] = item, None
        least, most = _bounds(nodes, "minProperties", "maxProperties")
        for key in islice(self._keys(nodes, names, value), least + 50) if len(value) < least else ():
            if key not in value and (item := member(key)) is not MISSING:
                value[key] = item
                if len(value) >= least:
                    break
        surplus = [key for key in reversed(value) if key not in required][: max(len(value) - most, 0)]
        value = {key: item for key, item in value.items() if key not in surplus}
        yield value
        yield from ({**value, key: member(key)} for key in ["other"] if member(key) is not MISSING)

    def _keys(self, nodes: list[Node], names: list[Node], present: dict[str, Json]) -> Iterator[str]:
        """Keys that it has, keys that the schemas name, and then new ones."""
        used = dict.fromkeys([*present, *(key for node in nodes for key in node.get("properties", ()))])
        yield from list(used)
        sources: list[Node] = [{}, *({"pattern": each} for node in nodes for each in node.get("patternProperties", ()))]
        while sources:
            for source in list(sources):
                key = self.solve([*names, source, {"unlike": {"enum": ValueSet(list(used))}}], "extra")
                if key is MISSING:
                    sources.remove(source)
                else:
                    used[key] = None
                    yield key

    def _arrays(self, nodes: list[Node], base: list[Json]) -> Iterator[Json]:
        least, most = _bounds(nodes, "minItems", "maxItems")
        wanted = [node["someItem"] for node in nodes if "someItem" in node]
        wanted += [
            (0, node["contains"])
            for node in nodes
            if "contains" in node
            for _ in range(int(node.get("minContains", 1)))
        ]
        least = max([least, *(start + 1 for start, _ in wanted)])
        if least > min(most, scalars.LONGEST):
            return
        for start, spare in (
            (base, 0),
            (base, len(wanted)),
            *(([], spare) for spare in range(min(len(wanted), 4) + 2)),
        ):
            yield self._array(nodes, start, min(max(len(start), least) + spare, most), wanted)
            if not base and not wanted:
                yield self._array(nodes, [], min(least + 1, most), wanted)
                return
        yield self._array(nodes, base, least, wanted)

    def _array(self, nodes: list[Node], base: list[Json], length: int, wanted: list[tuple[int, Node]]) -> Json:
        unique = any(node.get("uniqueItems") for node in nodes)
        copies = any("duplicates" in node for node in nodes)
        capped = [node for node in nodes if "contains" in node and "maxContains" in node]
        wanted, items = list(wanted), list[Json]()
        for index in range(length):
            own = [each for node in nodes for each in nodes_for_index(node, index)]
            own += [{"unlike": {"enum": ValueSet(items)}}] if unique and items else []
            own += [{"enum": ValueSet(items)}] if copies and index == length - 1 and items else []
            for node in capped:
                if sum(meets(node["contains"], item) for item in items) >= node["maxContains"]:
                    own.append({"not": node["contains"]})
            start = base[index] if index < len(base) else items[-1] if items else MISSING
            item = MISSING
            if aim := next((each for each in wanted if each[0] <= index), None):
                item = self.solve([*own, aim[1]], start)
                wanted = [each for each in wanted if item is MISSING or each is not aim]
            items.append(self.solve(own, start) if item is MISSING else item)
            if items[-1] is MISSING:
                return MISSING
        return items


def _bounds(nodes: list[Node], least: str, most: str) -> tuple[int, int]:
    lowest = max((node.get(least, 0) for node in nodes), default=0)
    return int(lowest), int(min((node.get(most, 10**9) for node in nodes), default=10**9))


def _types(nodes: list[Node], base: Json) -> list[str]:
    allowed = [name for name in TYPES if all(name in node.get("type", TYPES) for node in nodes)]
    own = None if base is MISSING else type_of(base)
    return sorted(
        allowed,
        key=lambda name: (name != own, not any(key in node for key in _HINTED_BY.get(name, ()) for node in nodes)),
    )
