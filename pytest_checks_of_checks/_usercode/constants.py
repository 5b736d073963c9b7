"""The strings, numbers and patterns in users' source, which are where its answers are likely to turn."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_LONGEST = 300
_PATTERN_TAKERS = {"compile", "match", "fullmatch", "search", "findall", "finditer", "sub", "subn", "split"}
_MESSAGE_TAKERS = {"print", "debug", "info", "warning", "warn", "error", "exception", "critical", "log"}


@dataclass(frozen=True)
class Constants:
    strings: tuple[str, ...] = ()
    numbers: tuple[int | float, ...] = ()
    patterns: tuple[str, ...] = ()


def constants_in(files: Iterable[Path]) -> Constants:
    finder = _Finder()
    for file in files:
        with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError):  # a compiled module has no source
            finder.visit(ast.parse(file.read_bytes()))
    return Constants(tuple(finder.strings), tuple(finder.numbers), tuple(finder.patterns))


def _called_name(call: ast.Call) -> str:
    if isinstance(call.func, ast.Attribute):
        return call.func.attr
    return call.func.id if isinstance(call.func, ast.Name) else ""


class _Finder(ast.NodeVisitor):
    """It leaves out docstrings and messages."""

    def __init__(self) -> None:
        self.strings: dict[str, None] = {}
        self.numbers: dict[int | float, None] = {}
        self.patterns: dict[str, None] = {}

    def visit_Constant(self, node: ast.Constant) -> None:
        value = node.value
        if isinstance(value, str) and re.search(r"\\[bdsw.]|\(\?|\[.+-.+\]|^\^|\.[*+]|\w\|\w", value):
            self.patterns[value] = None
        elif isinstance(value, str) and 0 < len(value) <= _LONGEST:
            self.strings[value] = None
        elif isinstance(value, (int, float)) and not isinstance(value, bool) and abs(value) < 1e18:
            self.numbers[value] = None

    def visit_UnaryOp(self, node: ast.UnaryOp) -> None:
        operand = node.operand
        is_negated = isinstance(node.op, ast.USub) and isinstance(operand, ast.Constant)
        if is_negated and isinstance(operand, ast.Constant) and isinstance(operand.value, (int, float)):
            self.visit_Constant(ast.Constant(-operand.value))
        else:
            self.visit(operand)

    def visit_Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, (ast.Constant, ast.Yield)):
            self.visit(node.value)

    def visit_Raise(self, node: ast.Raise) -> None:
        return

    def visit_Assert(self, node: ast.Assert) -> None:
        self.visit(node.test)

    def visit_Call(self, node: ast.Call) -> None:
        name, first = _called_name(node), node.args[0] if node.args else None
        is_of_re = isinstance(node.func, ast.Attribute) and ast.unparse(node.func.value) in ("re", "regex")
        if name in _PATTERN_TAKERS and is_of_re and isinstance(first, ast.Constant) and isinstance(first.value, str):
            self.patterns[first.value] = None
        if name not in _MESSAGE_TAKERS:
            self.generic_visit(node)
