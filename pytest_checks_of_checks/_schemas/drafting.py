"""A first suite from a schema: small named checks that together accept exactly what it accepts."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from .._base.paths import format_pointer
from .._base.text import shorten, show, slug, some, unused_name
from .._base.values import Json, Steps, size_of, walk
from .._documents.source import relative
from .bundle import Bundle, Location
from .clauses import LOWER_BOUNDS, UPPER_BOUNDS
from .engine import known_formats
from .keywords import DEFINITIONS, DRAFT_URIS, REFERENCES

# Keywords whose meaning depends on each other stay in one check.
_GROUPS = {
    "type": (("type",), "The document is of type {}."),
    "value": (("enum", "const"), "The document is one of the listed values."),
    "text": (
        ("minLength", "maxLength", "pattern", "format", "contentMediaType", "contentEncoding"),
        "Text has the required length and form.",
    ),
    "range": (("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"), "A number is in range."),
    "field-count": (("minProperties", "maxProperties"), "The number of fields is within its bounds."),
    "field-names": (("propertyNames",), "Every field's name has the required form."),
    "dependencies": (("dependencies", "dependentRequired", "dependentSchemas"), "A field comes with those it needs."),
    "item-count": (("minItems", "maxItems"), "The number of items is within its bounds."),
    "unique-items": (("uniqueItems",), "No item is there twice."),
    "items": (("prefixItems", "items", "additionalItems"), "Every item has the required shape."),
    "contains": (("contains", "minContains", "maxContains"), "The list holds the item that it must."),
    "any-of": (("anyOf",), "The document has at least one of the allowed shapes."),
    "one-of": (("oneOf",), "The document has exactly one of the allowed shapes."),
    "not": (("not",), "The document doesn't have the forbidden shape."),
    "condition": (("if", "then", "else"), "The document meets the rules that its own values call for."),
}
_UNSPLITTABLE = {"unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef"}
_ASSERTIONS = {
    "type",
    "enum",
    "const",
    "pattern",
    "multipleOf",
    "not",
    "contains",
    "oneOf",
    "dependencies",
    "dependentRequired",
}
_MATCH_ALL = {"", ".*", "^.*", ".*$"}
_ALL_TYPES = {"array", "boolean", "null", "number", "object", "string"}
_INLINE_SIZE = 700


class _Piece(NamedTuple):
    name: str
    why: str
    schema: Json
    draft: int


class Drafter:
    def __init__(self, bundle: Bundle, folder: Path, *, inline_all: bool) -> None:
        """`folder` is where the suite will be; `inline_all` keeps it from referring to the schema's file."""
        self._bundle, self._folder, self._inline_all = bundle, folder, inline_all

    def checks(self) -> list[Json]:
        bundle, taken = self._bundle, set[str]()
        is_dynamic = any({"$dynamicRef", "$recursiveRef"} & bundle.keywords(each).keys() for each in bundle.reachable)
        pieces = self._whole(bundle.root) if is_dynamic else self._split(bundle.root, set())
        return [
            {
                "id": unused_name(piece.name[:50].strip("-") or "field", taken),
                "why": shorten(piece.why, 300),
                "rule": {"rule": "json_schema", "schema": {"$schema": DRAFT_URIS[piece.draft], **piece.schema}},
            }
            for piece in pieces
        ]

    def _draft(self, location: Location) -> int:
        return self._bundle.documents[location.document].draft

    def _whole(self, location: Location) -> Iterator[_Piece]:
        if self._asserts(location):
            why = self._description(location) or "The document meets this part of the schema, which can't be split."
            yield _Piece("whole-schema", why, {"allOf": [self._part(location)]}, self._draft(location))

    def _split(self, location: Location, done: set[Location]) -> Iterator[_Piece]:
        bundle, draft = self._bundle, self._draft(location)
        keywords = bundle.keywords(location)
        if location in done:
            return
        done.add(location)
        is_external = "$ref" in keywords and (location, "$ref") not in bundle.targets
        if bundle.schema(location) is False or keywords.keys() & _UNSPLITTABLE or is_external:
            yield from self._whole(location)
            return
        for name, (keys, why) in _GROUPS.items():
            group = {key: keywords[key] for key in keys if key in keywords}
            if self._group_asserts(location, group):
                schema = {key: self._rewritten(location, (key,), value) for key, value in group.items()}
                yield _Piece(name, why.format(show(group.get("type")).replace('"', "")), schema, draft)
        yield from self._fields(location, keywords)
        for edge, target in bundle.edges(location):
            if edge[0] in ("$ref", "allOf"):
                yield from self._split(target, done)

    def _fields(self, location: Location, keywords: dict[str, Json]) -> Iterator[_Piece]:
        draft, required = self._draft(location), keywords.get("required", [])
        properties, patterns = keywords.get("properties", {}), keywords.get("patternProperties", {})
        for name in dict.fromkeys([*properties, *required]):
            own = location.below(("properties", name))
            schema: dict[str, Json] = {"required": [name]} if name in required else {}
            if name in properties and self._asserts(own):
                schema["properties"] = {name: self._part(own)}
            duties = (["is there"] if name in required else []) + (["is valid"] if "properties" in schema else [])
            if schema:
                why = f"The field {show(name)} {' and '.join(duties)}. {self._description(own)}"
                yield _Piece(slug(name), why.strip(), schema, draft)
        for pattern in patterns:
            if self._asserts(own := location.below(("patternProperties", pattern))):
                why = f"Each field whose name matches {pattern} is valid."
                yield _Piece(f"fields-{slug(pattern)}", why, {"patternProperties": {pattern: self._part(own)}}, draft)
        others = location.below(("additionalProperties",))
        if "additionalProperties" in keywords and self._asserts(others) and not _MATCH_ALL & patterns.keys():
            named: Json = {
                key: {name: {} for name in keywords[key]}
                for key in ("properties", "patternProperties")
                if key in keywords
            }
            closed = keywords["additionalProperties"] is False
            why = (
                f"There is no field but {some(list(properties), 6) or 'the allowed ones'}."
                if closed
                else "Every other field is valid."
            )
            yield _Piece(
                "no-other-fields" if closed else "other-fields",
                why,
                {**named, "additionalProperties": self._part(others)},
                draft,
            )

    def _rewritten(self, location: Location, steps: Steps, value: Json) -> Json:
        """A keyword's value, with each schema in it made to stand on its own."""
        edges = [edge for edge, _ in self._bundle.edges(location) if edge[0] == steps[0]]
        if steps in edges:
            return self._part(location.below(steps))
        if edges and len(steps) == 1:
            if isinstance(value, list):
                return [self._rewritten(location, (*steps, at), item) for at, item in enumerate(value)]
            return {name: self._rewritten(location, (*steps, name), item) for name, item in value.items()}
        return value

    def _part(self, location: Location) -> Json:
        """Copied when it is small and refers to nothing; else a reference to its file."""
        schema = self._bundle.schema(location)
        refers = any(
            steps[-1:] and steps[-1] in (*REFERENCES, "$id", "$anchor", "$schema") for steps, _ in walk(schema)
        )
        if not refers and (self._inline_all or size_of(schema) <= _INLINE_SIZE):
            return schema
        place = self._bundle.place(location)
        file = quote(relative(place.source.path, self._folder))
        return {"$ref": f"{file}#{quote(format_pointer(place.steps), safe='/~$')}"}

    def _description(self, location: Location) -> str:
        schema = self._bundle.schema(location)
        text = schema.get("description") or schema.get("title") if isinstance(schema, dict) else None
        return shorten(" ".join(text.partition("\n")[0].split()), 200) if isinstance(text, str) else ""

    def _asserts(self, location: Location) -> bool:
        """False only for a schema that surely passes everything. Its check could never be trusted."""
        reached = [location]
        for here in reached:
            if self._bundle.schema(here) is False or self._says_something(here, self._bundle.keywords(here)):
                return True
            reached += [
                target
                for edge, target in self._bundle.edges(here)
                if target not in reached and edge[0] not in ("if", "not")
            ]
        return False

    def _group_asserts(self, location: Location, group: dict[str, Json]) -> bool:
        edges = [
            target for edge, target in self._bundle.edges(location) if edge[0] in group and edge[0] not in ("if", "not")
        ]
        is_open = "anyOf" in group and not all(map(self._asserts, edges))
        return not is_open and (self._says_something(location, group) or any(map(self._asserts, edges)))

    def _says_something(self, location: Location, keywords: dict[str, Json]) -> bool:
        return any(
            key in _ASSERTIONS
            or (
                key in LOWER_BOUNDS + UPPER_BOUNDS
                and not (key in ("minLength", "minItems", "minProperties") and value == 0)
            )
            or (key in ("required", "uniqueItems") and bool(value))
            or (key == "format" and value in known_formats())
            or (key in ("contentMediaType", "contentEncoding") and self._draft(location) in (6, 7))
            or (key in REFERENCES and (location, key) not in self._bundle.targets)
            for key, value in keywords.items()
            if not _is_idle(key, value, keywords, is_name=_is_for_names(location))
        )


def _is_for_names(location: Location) -> bool:
    maps = {"properties", "patternProperties", "dependencies", "dependentSchemas", *DEFINITIONS}
    return location.steps[-1:] == ("propertyNames",) and not maps & set(location.steps[-2:-1])


def _is_idle(key: str, value: Json, keywords: dict[str, Json], *, is_name: bool) -> bool:
    """Keywords that generators write, and that no document can fail."""
    if key == "type":
        return ({"string"} if is_name else _ALL_TYPES) <= set(value if isinstance(value, list) else [value])
    if key in ("minContains", "maxContains"):
        return "contains" not in keywords
    return (key == "pattern" and value in _MATCH_ALL) or (key == "not" and value is False)
