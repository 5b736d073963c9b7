"""What Python code does, line by line, without its comments, docstrings, messages and layout."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...._base.values import Json
from ...._rules.python import Python
from ...._usercode.models import model_schemas
from ...._usercode.reach import OwnModule
from .wording import WithoutWording

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Step(NamedTuple):
    """A simple statement, or the head of a compound one."""

    meaning: str
    lines: range


@dataclass(frozen=True)
class ModuleOutline:
    name: str
    file: Path
    source: str
    #: Those that the callable reaches.
    steps: tuple[Step, ...]
    #: Equal for modules that differ only in the order of their functions and the names of their variables.
    meaning: tuple[str, ...]


@dataclass(frozen=True)
class CodeOutline:
    """Of one `python` rule. It can be sent from another process."""

    modules: tuple[ModuleOutline, ...]
    #: The schemas of its pydantic models.
    models: tuple[Json, ...]


def code_outline(rule: Python) -> CodeOutline:
    reporter = rule.function.names[-1] if rule.style == "violations" else None
    modules = tuple(_module_outline(module, reporter) for module in rule.modules)
    return CodeOutline(modules, tuple(model_schemas(rule.function)))


def meaning_of(source: str | bytes) -> str | bytes:
    """Of a whole file."""
    try:
        return ast.dump(WithoutWording().visit(ast.parse(source)))
    except (SyntaxError, ValueError):
        return source


def _module_outline(module: OwnModule, reporter: str | None) -> ModuleOutline:
    tree = WithoutWording(reporter).visit(ast.parse(module.source))
    reached = {statement.lineno for statement in module.reached}
    used = {node.id for statement in module.reached for node in ast.walk(statement) if isinstance(node, ast.Name)}
    statements = list(_that_matter(tree.body, reached, used))
    steps = tuple(step for statement in statements for step in _steps(statement, 0))
    # Imports and functions may stand in any order.
    free = [
        ast.dump(_anonymous(each)) for each in statements if isinstance(each, (*_FUNCTIONS, ast.Import, ast.ImportFrom))
    ]
    fixed = [ast.dump(each) for each in statements if not isinstance(each, (*_FUNCTIONS, ast.Import, ast.ImportFrom))]
    return ModuleOutline(module.name, module.file, module.source, steps, (*sorted(free), *fixed))


def _that_matter(statements: Iterable[ast.stmt], reached: set[int], used: set[str]) -> Iterator[ast.stmt]:
    """Only a plain definition that nothing names is left out. Any other statement may act on those that are named."""
    for statement in statements:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            for alias in statement.names:
                if (alias.asname or alias.name).partition(".")[0] in {*used, "*"}:
                    single = copy.copy(statement)
                    single.names = [alias]
                    yield single
        elif not _is_plain_definition(statement) or reached.intersection(_lines(statement)):
            yield statement


def _is_plain_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
        return not statement.decorator_list
    if isinstance(statement, ast.Assign):
        return all(isinstance(target, ast.Name) for target in statement.targets)
    return isinstance(statement, ast.AnnAssign) or (
        isinstance(statement, ast.If) and "__name__" in ast.dump(statement.test)
    )


def _lines(node: ast.AST) -> range:
    placed = [each for each in ast.walk(node) if hasattr(each, "lineno")]
    first = min(getattr(each, "lineno", 0) for each in placed)
    return range(first, max(getattr(each, "end_lineno", 0) or first for each in placed) + 1)


def _steps(node: ast.AST, depth: int) -> Iterator[Step]:
    head, blocks = copy.copy(node), {name: getattr(node, name, []) for name in _BLOCKS}
    inner = [each for block in blocks.values() for each in block]
    for name in filter(blocks.get, blocks):
        setattr(head, name, [])
    lines = _lines(node)
    end = max(_lines(inner[0]).start, lines.start + 1) if inner else lines.stop
    yield Step(f"{depth} {ast.dump(head)}", range(lines.start, end))
    for name, block in blocks.items():
        for each in block:
            yield from (Step(f"{name} {meaning}", own) for meaning, own in _steps(each, depth + 1))


def _anonymous(statement: ast.stmt) -> ast.stmt:
    """With a function's variables numbered. Its parameters keep their names, which a caller may use."""
    nodes = list(ast.walk(statement := copy.deepcopy(statement)))
    if any(isinstance(each, (ast.Global, ast.Nonlocal)) for each in nodes):
        return statement
    names = [each for each in nodes if isinstance(each, ast.Name)]
    parameters = {each.arg for each in nodes if isinstance(each, ast.arg)}
    own = dict.fromkeys(each.id for each in names if isinstance(each.ctx, ast.Store) and each.id not in parameters)
    numbers = {name: str(number) for number, name in enumerate(own)}
    for each in names:
        each.id = numbers.get(each.id, each.id)
    return statement
