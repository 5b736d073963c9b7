"""A table that isn't Unicode is read as Windows-1252. That guess must not hide what a check looks for."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from .._base.text import show
from .._base.values import walk
from .._documents.source import DocumentError, Position
from .._findings.finding import Finding
from .._findings.kinds import Kind
from .._model.suite import Check
from .._patterns.engine import Pattern, PatternError
from .._rules.context import Input

_CHARACTERS = bytes(range(256)).decode("cp1252", "ignore")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[Np]\{[^{}]+\}|\\)")
_SCHEMA_KEYWORDS = {"pattern", "enum", "const"}
_CURE = "Save it as UTF-8, or name its `encoding` (--encoding), such as windows-1251 or windows-1252."


class CodePageGuard:
    def __init__(self, checks: Sequence[Check], inputs: Mapping[Path, Input]) -> None:
        self._rules = [rule for check in checks if check.rule for rule in check.rule.tree()]
        self._inputs = list(inputs.values())
        self.notes: dict[Path, Finding] = {}

    def admit(self, path: Path, data: bytes) -> None:
        """Note that the table was read as Windows-1252, or raise DocumentError where that could blind a check."""
        for sought in self._sought:
            if _is_lacking(sought):
                raise DocumentError(
                    f"the file is not Unicode, and a check looks for {show(sought)}, which Windows-1252 doesn't have. "
                    + _CURE
                )
            if not sought.isascii() and sought.encode() in data:
                raise DocumentError(
                    f"the file is only partly UTF-8, and read as Windows-1252 it would hide {show(sought)} from a "
                    "check. Save it as UTF-8."
                )
        message = f"the file is not Unicode, so it was read as Windows-1252. {_CURE}"
        self.notes[path] = Finding(Kind.ASSUMED_ENCODING, message, Position(path))

    @cached_property
    def _sought(self) -> list[str]:
        """Each character beyond ASCII in the checks, and each escape that may stand for some."""
        sought = []
        for text in self._texts():
            sought += [character for character in text if not character.isascii()]
            sought += _ESCAPE.findall(text)
        return list(dict.fromkeys(sought))

    def _texts(self) -> Iterator[str]:
        for rule in self._rules:
            for steps, value in walk(dict(getattr(rule, "options", {}))):
                if isinstance(value, str) and "schema" not in steps:
                    yield value
        if any(rule.name == "json_schema" for rule in self._rules):
            # Schemas lie inline or in other files, and their descriptions look for nothing.
            for each in self._inputs:
                for steps, value in walk(each.content):
                    if isinstance(value, str) and _SCHEMA_KEYWORDS.intersection(steps):
                        yield value


def _is_lacking(sought: str) -> bool:
    with contextlib.suppress(PatternError):  # then it was no escape
        return Pattern(sought).search(_CHARACTERS) is None
    return False
