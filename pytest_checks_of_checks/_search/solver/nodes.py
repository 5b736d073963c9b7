"""Schemas of every draft in one small form, with references as plain links, and what it means to meet one.

Beside JSON Schema's own keywords, goals use four more:
`unlike` (a `not` of one simple keyword), `someKey`, `someItem` and `duplicates`.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any, TypeAlias

from ..._base.values import Json, ValueSet, identity, is_number
from ..._schemas.bundle import Bundle, Location
from ..._schemas.clauses import LOWER_BOUNDS, UPPER_BOUNDS
from ..._schemas.engine import keyword_test, known_formats
from ..._schemas.keywords import REFERENCES, is_in_place

Node: TypeAlias = dict[str, Any]

TYPES = ("string", "integer", "boolean", "null", "fraction", "array", "object")
NOTHING: Node = {"type": frozenset()}
_REMEMBERED = 2000
_COPIED = (*LOWER_BOUNDS, *UPPER_BOUNDS, "multipleOf", "pattern", "uniqueItems", "required")
_TYPE_NAMES = {str: "string", int: "integer", bool: "boolean", type(None): "null", list: "array", dict: "object"}


def of_type(*names: str, **keywords: Any) -> Node:
    return {"type": frozenset(names), **keywords}


def type_of(value: Json) -> str:
    return _TYPE_NAMES.get(type(value)) or ("integer" if value.is_integer() else "fraction")


class Graph:
    def __init__(self, bundle: Bundle, *, formats: bool) -> None:
        self._bundle, self._formats = bundle, formats
        self.nodes: dict[Location, Node] = {location: {} for location in bundle.reachable}
        for location, node in self.nodes.items():
            node.update(
                self.normalise(
                    location, bundle.keywords(location) if bundle.schema(location) else bundle.schema(location)
                )
            )
        self.root = self.nodes[bundle.root]

    def normalise(self, location: Location, raw: Json) -> Node:
        if not isinstance(raw, dict):
            return {} if raw else dict(NOTHING)

        def child(*steps: str | int) -> Node:
            return self.nodes.get(location.below(steps), {})

        node: Node = {key: raw[key] for key in _COPIED if key in raw}
        self._add_simple(node, raw)
        for key in ("allOf", "anyOf", "oneOf", "prefixItems", "items"):
            if isinstance(raw.get(key), list):
                node["prefixItems" if key == "items" else key] = [child(key, at) for at in range(len(raw[key]))]
        for key in ("not", "if", "then", "else", "contains", "propertyNames", "additionalProperties"):
            if key in raw:
                node[key] = child(key)
        for key in ("unevaluatedItems", "additionalItems", "items"):
            if isinstance(raw.get(key), (dict, bool)):
                node["items"] = child(key)
        for key in ("properties", "patternProperties"):
            if key in raw:
                node[key] = {name: child(key, name) for name in raw[key]}
        also = [
            self.nodes[target]
            for key in REFERENCES
            if key in raw and (target := self._bundle.targets.get((location, key)))
        ]
        for key in ("dependencies", "dependentRequired", "dependentSchemas"):
            for name, needs in raw.get(key, {}).items():
                then = {"required": needs} if isinstance(needs, list) else child(key, name)
                also.append({"if": of_type("object", required=[name]), "then": then})
        if "unevaluatedProperties" in raw and "additionalProperties" not in raw:
            also.append({**self.evaluated(location), "additionalProperties": child("unevaluatedProperties")})
        if "const" in raw:
            also.append({"enum": ValueSet([raw["const"]])})
        if also:
            node["allOf"] = [*node.get("allOf", ()), *also]
        return node

    def _add_simple(self, node: Node, raw: dict[str, Json]) -> None:
        if "type" in raw:
            names = {raw["type"]} if isinstance(raw["type"], str) else set(raw["type"])
            node["type"] = frozenset(names - {"number"} | ({"integer", "fraction"} if "number" in names else set()))
        if "enum" in raw:
            node["enum"] = ValueSet(raw["enum"])
        if self._formats and raw.get("format") in known_formats():
            node["format"] = raw["format"]
        for bound, flag in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
            if isinstance(node.get(flag), bool) and node.pop(flag) and bound in node:  # draft 4
                node[flag] = node.pop(bound)
        examples = raw["examples"] if isinstance(raw.get("examples"), list) else []
        node["hints"] = [*examples, *([raw["default"]] if "default" in raw else [])]

    def evaluated(self, location: Location) -> Node:
        """The names and patterns that any schema applied in the same place could evaluate."""
        known: Node = {"properties": {}, "patternProperties": {}}
        reached = [location]
        for here in reached:
            for steps, target in self._bundle.edges(here):
                if steps[0] in known:
                    known[str(steps[0])][steps[1]] = {}
                elif is_in_place(steps) and target not in reached:
                    reached.append(target)
        return known


def nodes_for_key(node: Node, key: str) -> list[Node]:
    found = [node["properties"][key]] if key in node.get("properties", ()) else []
    for pattern, each in node.get("patternProperties", {}).items():
        if keyword_test("pattern", pattern)(key):
            found.append(each)
    return found or ([node["additionalProperties"]] if "additionalProperties" in node else [])


def nodes_for_index(node: Node, index: int) -> list[Node]:
    prefix = node.get("prefixItems", ())
    return [prefix[index]] if index < len(prefix) else [node["items"]] if "items" in node else []


def meets(node: Node, value: Json) -> bool:
    """A node remembers its answers for lists and objects, since most of a document is the same each time."""
    if not isinstance(value, (dict, list)) or not value or not node or node is NOTHING:
        return _meets(node, value)
    answers = node.setdefault("answers", {})
    if id(value) not in answers:
        if len(answers) > _REMEMBERED:
            answers.clear()
        answers[id(value)] = _meets(node, value), value  # holding the value keeps its id from being reused
    return bool(answers[id(value)][0])


def forget_answers(node: Node) -> None:
    node.pop("answers", None)
    for each in node.get("allOf", ()):
        if "hints" not in each:  # made by `normalise`, and not a node of the graph in its own right
            each.pop("answers", None)


def _meets(node: Node, value: Json) -> bool:
    return (
        meets_itself(node, value)
        and all(meets(each, value) for each in node.get("allOf", ()))
        and all(meets_choice(node, key, value) for key in ("not", "if", "anyOf", "oneOf") if key in node)
    )


def meets_choice(node: Node, key: str, value: Json) -> bool:
    if key == "not":
        return not meets(node[key], value)
    if key == "if":
        return meets(node.get("then" if meets(node[key], value) else "else", {}), value)
    if key == "anyOf":
        return any(meets(each, value) for each in node[key])
    return sum(meets(each, value) for each in node[key]) == 1


def meets_itself(node: Node, value: Json) -> bool:
    """Without the schemas that apply in the same place."""
    if ("type" in node and type_of(value) not in node["type"]) or ("enum" in node and value not in node["enum"]):
        return False
    if "unlike" in node and meets(node["unlike"], value):
        return False
    if isinstance(value, str):
        return _sized(node, value, "minLength", "maxLength") and all(
            keyword_test(key, node[key])(value) for key in ("pattern", "format") if key in node
        )
    if isinstance(value, dict):
        return _meets_as_object(node, value)
    if isinstance(value, list):
        return _meets_as_array(node, value)
    return not is_number(value) or (
        node.get("minimum", value) <= value <= node.get("maximum", value)
        and ("exclusiveMinimum" not in node or value > node["exclusiveMinimum"])
        and ("exclusiveMaximum" not in node or value < node["exclusiveMaximum"])
        and ("multipleOf" not in node or Fraction(str(value)) % Fraction(str(node["multipleOf"])) == 0)
    )


def _sized(node: Node, value: Json, least: str, most: str) -> bool:
    return bool(node.get(least, 0) <= len(value) <= node.get(most, len(value)))


def _meets_as_object(node: Node, value: dict[str, Json]) -> bool:
    if not _sized(node, value, "minProperties", "maxProperties") or any(
        key not in value for key in node.get("required", ())
    ):
        return False
    if "propertyNames" in node and not all(meets(node["propertyNames"], key) for key in value):
        return False
    if "someKey" in node:
        name, wanted = node["someKey"]
        if not any(meets(name, key) and meets(wanted, item) for key, item in value.items()):
            return False
    return all(meets(each, item) for key, item in value.items() for each in nodes_for_key(node, key))


def _meets_as_array(node: Node, value: list[Json]) -> bool:
    if not _sized(node, value, "minItems", "maxItems"):
        return False
    if node.get("uniqueItems") or "duplicates" in node:
        repeats = len(set(map(identity, value))) < len(value)
        if node.get("uniqueItems") if repeats else "duplicates" in node:
            return False
    if "someItem" in node and not any(meets(node["someItem"][1], item) for item in value[node["someItem"][0] :]):
        return False
    if "contains" in node:
        matches = sum(meets(node["contains"], item) for item in value)
        if not node.get("minContains", 1) <= matches <= node.get("maxContains", matches):
            return False
    return all(meets(each, item) for index, item in enumerate(value) for each in nodes_for_index(node, index))
