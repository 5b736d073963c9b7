"""JSON, strict or with the comments and trailing commas of hand-edited files."""

from __future__ import annotations

import bisect
import contextlib
import json
import math
import re
from collections.abc import Iterator
from functools import cached_property

from .._base import limits
from .._base.text import show
from .._base.values import Json, Steps, depth_of
from .source import DocumentError, Locator, duplicate_keys

# An unclosed string or comment matches to its end, so that no text is scanned twice.
_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
_COMMENT = re.compile(_STRING + r"|(//[^\n]*|/\*[\s\S]*?\*/)|/\*[\s\S]*")
_TRAILING_COMMA = re.compile(_STRING + r"|[\[{]\s*,|(,)(?=\s*[\]}])")
_GAP = re.compile(r"[\s,:]*")


class _DuplicateKeyError(Exception):
    pass


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    value = dict(pairs)
    if len(value) != len(pairs):
        raise _DuplicateKeyError
    return value


def finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise DocumentError(f"{text[:40]} is not a JSON number. Put it in quotes, or use null.")
    return number


_STRICT = json.JSONDecoder(object_pairs_hook=_object, parse_float=finite, parse_constant=finite)
_SKIPPER = json.JSONDecoder()


def parse_strict(text: str) -> Json:
    """Exactly JSON, within the depth limit."""
    try:
        value = _STRICT.decode(text)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
        raise _SyntaxError(message, error.lineno) from None
    except RecursionError:
        raise TooDeepError(f"the JSON {limits.TOO_DEEP}.") from None
    except _DuplicateKeyError:
        raise _duplicates(text) from None
    except DocumentError:
        raise
    except ValueError:
        raise DocumentError("a number has too many digits. Put it in quotes.") from None
    if text.count("[") + text.count("{") > limits.DEPTH and depth_of(value) > limits.DEPTH:
        raise TooDeepError(f"the JSON {limits.TOO_DEEP}.")
    return value


class TooDeepError(DocumentError):
    """It may well be JSON; we only refuse to read it."""


class _SyntaxError(DocumentError):
    pass


def parse(text: str) -> tuple[Json, Locator]:
    try:
        return parse_strict(text), _Positions(text).line
    except _SyntaxError:
        text = _TRAILING_COMMA.sub(_blank, _COMMENT.sub(_blank, text))
    if not text.strip():
        return None, lambda steps: 1
    return parse_strict(text), _Positions(text).line


def _blank(match: re.Match[str]) -> str:
    """Spaces in place of the text, so that lines and columns stay true."""
    return re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0]


def _duplicates(text: str) -> DocumentError:
    found: list[tuple[int | None, str]] = []
    open_objects: list[set[str]] = []
    line, counted = 1, 0
    for token in re.finditer(rf"({_STRING})(\s*:)?|[{{}}]", text):
        if token[0] == "{":
            open_objects.append(set())
        elif token[0] == "}":
            del open_objects[-1:]
        elif token[2] and open_objects:
            try:
                key = json.loads(token[1])
            except ValueError:
                break  # a syntax error further on; it is reported once the duplicates are gone
            if key in open_objects[-1]:
                line, counted = line + text.count("\n", counted, token.start()), token.start()
                found.append((line, show(key)))
            open_objects[-1].add(key)
    error = duplicate_keys(found)
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(text, parse_float=finite, parse_constant=finite)
        if depth_of(value) <= limits.DEPTH:
            error.recovered = value, _Positions(text).line
    return error


class _Positions:
    """Lines in valid JSON text, found one container at a time."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._containers: dict[int, dict[str, tuple[int, int]]] = {}

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self._text)]

    def line(self, steps: Steps) -> int:
        start = offset = self._skip(0)
        for step in steps:
            if offset not in self._containers:
                self._containers[offset] = dict(self._members(offset))
            member = self._containers[offset].get(str(step))
            if member is None:
                break
            start, offset = member
        return bisect.bisect_left(self._line_ends, start) + 1

    def _members(self, offset: int) -> Iterator[tuple[str, tuple[int, int]]]:
        """Each member's key, where it starts, and where its value starts."""
        opener = self._text[offset]
        if opener not in "[{":
            return
        offset, index = self._skip(offset + 1), 0
        while self._text[offset] not in "]}":
            start, key = offset, str(index)
            if opener == "{":
                key, offset = _SKIPPER.raw_decode(self._text, offset)
                offset = self._skip(offset)
            yield key, (start, offset)
            offset, index = self._skip(_SKIPPER.raw_decode(self._text, offset)[1]), index + 1

    def _skip(self, offset: int) -> int:
        gap = _GAP.match(self._text, offset)
        return gap.end() if gap else offset
