"""All our use of jsonschema-rs: building validators, and reading their errors as violations."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from .._base.answers import CheckError, Objection
from .._base.paths import read
from .._base.text import shorten, show
from .._base.values import MISSING, Json, Steps
from .keywords import DRAFT_URIS, LATEST

_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
_LENIENT_TOKEN = re.compile(r"\\[pPu]\{[^{}]*\}|\\[\s\S]|\[(?:\\[\s\S]|[^\]\\])*\]|\{[0-9]+(?:,[0-9]*)?\}|[{}\]]")


class SchemaError(ValueError):
    def __init__(self, message: str, steps: Steps = ()) -> None:
        super().__init__(message)
        self.steps = steps


def _library() -> Any:
    import jsonschema_rs

    return jsonschema_rs


@functools.cache
def known_formats() -> list[str]:
    return list(_library().known_formats(_library().Draft202012))


@functools.cache
def _later_formats(draft: int) -> dict[str, Callable[[str], bool]]:
    """Authors of older drafts use `uuid` and its like too, and expect them to be checked."""
    own = _library().known_formats(
        getattr(_library(), {2019: "Draft201909", 2020: "Draft202012"}.get(draft, f"Draft{draft}"))
    )
    return {name: keyword_test("format", name) for name in known_formats() if name not in own}


@functools.lru_cache(maxsize=4096)
def keyword_test(keyword: str, value: str) -> Callable[[str], bool]:
    """Whether a string meets one `pattern` or `format`."""
    schema = {keyword: strict_pattern(value) if keyword == "pattern" else value}
    return _library().validator_for(schema, validate_formats=True).is_valid  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=4096)
def strict_pattern(pattern: str) -> str:
    """JavaScript takes a lone brace, `\\_` and `[\\w-.]` as plain text. The validator wants them escaped."""
    for candidate in (pattern, _LENIENT_TOKEN.sub(_escape_strictly, pattern)):
        try:
            _library().validator_for({"pattern": candidate})
        except ValueError:
            continue
        return candidate
    raise SchemaError("this is no ECMA pattern, or with its repeats written out it is past the size limit")


def with_strict_patterns(schema: dict[str, Json]) -> dict[str, Json]:
    strict = dict(schema)
    if "pattern" in schema:
        strict["pattern"] = strict_pattern(schema["pattern"])
    if "patternProperties" in schema:
        strict["patternProperties"] = {strict_pattern(key): each for key, each in schema["patternProperties"].items()}
    return strict


def _escape_strictly(token: re.Match[str]) -> str:
    text = token[0]
    if len(text) == 1:
        return "\\" + text
    parts = re.findall(r"\\[pPu]\{[^{}]*\}|\\[\s\S]|[\s\S]", text)
    classes = {r"\w", r"\W", r"\d", r"\D", r"\s", r"\S"}
    for index, part in enumerate(parts):
        if re.fullmatch(r"\\[^a-zA-Z0-9]", part) or (part == "-" and classes & {parts[index - 1], parts[index + 1]}):
            parts[index] = f"\\x{ord(part[-1]):02x}" if part.isascii() else part[-1]
    return "".join(parts)


def build(resources: list[tuple[str, Json]], address: str, draft: int, *, formats: bool) -> Any:
    library = _library()
    try:
        return library.validator_for(
            {"$schema": DRAFT_URIS[draft], "$ref": address},
            registry=library.Registry(resources, retriever=_refuse),
            validate_formats=formats,
            formats=_later_formats(draft) if formats and draft != LATEST else None,
            offline=True,
        )
    except (ValueError, library.ReferencingError) as error:
        raise SchemaError(shorten(str(error).partition("\n")[0], 300)) from None


def _refuse(uri: str) -> Json:
    raise LookupError("nothing is fetched from the network")


@functools.cache
def _draft_validator(draft: int) -> Any:
    # Without formats: patterns and references get better messages of their own.
    schema = {"$schema": DRAFT_URIS[draft], "$ref": DRAFT_URIS[draft]}
    return _library().validator_for(schema, validate_formats=False, offline=True)


def check_against_draft(schema: Json, draft: int) -> None:
    """SchemaError for the first place where the schema breaks its draft's own rules."""
    try:
        if isinstance(schema, dict):
            _draft_validator(draft).validate(schema)
    except UnicodeError:
        raise SchemaError("it holds a lone surrogate, which is not Unicode text") from None
    except _library().ValidationError as error:
        message = shorten(error.message, 200)
        if error.instance_path[-1:] == ["type"] and isinstance(error.instance, str):
            message = f"{show(error.instance)} is not one of {', '.join(_TYPES)}"
        raise SchemaError(message, tuple(error.instance_path)) from None


def violations(validator: Any, value: Json, path: Steps) -> Iterator[Objection]:
    try:
        if validator.is_valid(value):
            return iter(())
        errors = list(validator.iter_errors(value))
    except UnicodeError:
        raise CheckError("the document holds a lone surrogate, which a schema can't be applied to") from None
    except ValueError as error:
        raise CheckError(f"the schema can't be applied: {error}") from None
    found = [each for error in errors for each in _explain(error, value)]
    found = found or [Objection((), "doesn't match the schema", value)]
    return (each._replace(path=(*path, *each.path)) for each in found)


def _steps_in(value: Json, reported: list[str | int]) -> Steps:
    """The validator reports the key "01" as the number 1."""
    steps = []
    for step in reported:
        if isinstance(step, int) and isinstance(value, dict) and str(step) not in value:
            step = next((key for key in value if key.lstrip("+").lstrip("0") == str(step).lstrip("0")), step)
        steps.append(step)
        value = read(value, (step,))
    return tuple(steps)


def _explain(error: Any, document: Json) -> list[Objection]:
    kind, steps = type(error.kind).__name__, _steps_in(document, error.instance_path)
    if kind == "BacktrackLimitExceeded":
        raise CheckError("a pattern in the schema timed out at its backtracking limit", timed_out=True)
    if kind == "Required":
        return [Objection((*steps, error.kind.property), "is required, and missing", MISSING)]
    if kind in ("AdditionalProperties", "UnevaluatedProperties"):
        places = [(*steps, name) for name in error.kind.unexpected]
        return [Objection(place, "is not an allowed property", read(document, place)) for place in places]
    if kind == "PropertyNames":
        steps = (*steps, error.kind.error.instance)
    if kind in ("AnyOf", "OneOfNotValid"):
        # The alternative that the value comes closest to says more than "none of them matched".
        branches = [[each for inner in branch for each in _explain(inner, document)] for branch in error.kind.context]
        deeper = [found for found in branches if found and all(len(each.path) > len(steps) for each in found)]
        fewest = min(map(len, deeper), default=0)
        if deeper:
            return list({each.path: each for found in deeper if len(found) == fewest for each in found}.values())
    message = error.message
    if len(message) > 200:  # it starts with the whole value
        message = "..." + message[-120:]
    return [Objection(steps, message, read(document, steps))]
