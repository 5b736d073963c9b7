"""TOML as JSON values, with the lines that the parser doesn't give."""

from __future__ import annotations

import datetime
import re
from functools import cache

import tomli

from .._base import limits
from .._base.values import Json, Steps, depth_of
from .json_format import finite
from .source import DocumentError, Locator

_TOKEN = re.compile(
    r'#[^\n]*|"""(?:[^\\]|\\[\s\S])*?"{3,5}|'
    r"'''[\s\S]*?'{3,5}|"
    r'"(?:[^"\\]|\\.)*"|'
    r"""'[^']*'|[\n\[\]{},=]|[^\s\[\]{},=#"']+"""
)


def parse(text: str) -> tuple[Json, Locator]:
    try:
        value = tomli.loads(text, parse_float=finite)
    except tomli.TOMLDecodeError as error:
        message = f"this is not valid TOML: {error.msg} at column {error.colno}."
        if error.msg.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
            message += " A key appears twice; remove or rename one."
        raise DocumentError(message, error.lineno) from None
    except RecursionError:
        raise DocumentError(f"the TOML {limits.TOO_DEEP}.") from None
    except DocumentError:
        raise
    except ValueError:
        raise DocumentError("a number has too many digits. Put it in quotes.") from None
    if depth_of(value) > limits.DEPTH:
        raise DocumentError(f"the TOML {limits.TOO_DEEP}.")
    lines = cache(lambda: _Lines(text).lines)

    def locate(steps: Steps) -> int:
        keys = tuple(map(str, steps))
        while keys and keys not in lines():
            keys = keys[:-1]
        return lines().get(keys, 1)

    return _plain(value), locate


def _plain(value: object) -> Json:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, int) and value.bit_length() > 10_000:
        raise DocumentError("a number has too many digits. Put it in quotes.")
    return value


class _Lines:
    """The first line of every table, key and array item, in text that is known to be valid."""

    def __init__(self, text: str) -> None:
        self.lines: dict[tuple[str, ...], int] = {}
        self._tokens: list[tuple[str, int]] = []
        line = 1
        for token in _TOKEN.findall(text + "\n"):
            if not token.startswith("#"):
                self._tokens.append((token, line))
            line += token.count("\n")
        self._tokens.reverse()
        self._array_lengths: dict[tuple[str, ...], int] = {}
        table: tuple[str, ...] = ()
        while self._skip("\n"):
            if self._peek() == "[":
                table = self._header()
            else:
                self._pair(table)

    def _peek(self) -> str:
        return self._tokens[-1][0]

    def _skip(self, *tokens: str) -> bool:
        while self._tokens and self._peek() in tokens:
            self._tokens.pop()
        return bool(self._tokens)

    def _key(self, end: str) -> list[str]:
        text = ""
        while self._peek() != end:
            text += self._tokens.pop()[0]
        keys, value = [], tomli.loads(text + "=0")
        while isinstance(value, dict):
            ((key, value),) = value.items()
            keys.append(key)
        return keys

    def _header(self) -> tuple[str, ...]:
        line, is_array = self._tokens.pop()[1], self._peek() == "["
        self._skip("[")
        keys = self._key("]")
        self._skip("]")
        path: tuple[str, ...] = ()
        for position, key in enumerate(keys, 1):
            path = (*path, key)
            self.lines.setdefault(path, line)
            if is_array and position == len(keys):
                self._array_lengths[path] = self._array_lengths.get(path, 0) + 1
            if path in self._array_lengths:
                path = (*path, str(self._array_lengths[path] - 1))
                self.lines.setdefault(path, line)
        return path

    def _pair(self, path: tuple[str, ...]) -> None:
        line = self._tokens[-1][1]
        for key in self._key("="):
            path = (*path, key)
            self.lines.setdefault(path, line)
        self._tokens.pop()
        self._value(path)

    def _value(self, path: tuple[str, ...]) -> None:
        token, line = self._tokens.pop()
        self.lines.setdefault(path, line)
        if token not in ("[", "{"):
            while self._peek() not in (",", "]", "}", "\n"):  # a date and its time are two tokens
                self._tokens.pop()
            return
        index = 0
        while self._skip("\n", ",") and self._peek() not in ("]", "}"):
            if token == "[":
                self._value((*path, str(index)))
            else:
                self._pair(path)
            index += 1
        self._tokens.pop()
