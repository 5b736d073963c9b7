"""Telling whether two recorded names are one model. A Python function has many: `a/b.py:f`, `a.b:f`, `b:f`."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from .._model.suite import same_name


class _Function(NamedTuple):
    module: tuple[str, ...]
    name: str


def is_same_model(one: str | None, other: str | None) -> bool:
    """For certain, so that the answers of one are the other's too."""
    if one is None or other is None or one == other:
        return one == other
    function = _function(one)
    return function is not None and function == _function(other)


def may_be_same_model(one: str, other: str) -> bool:
    """A record doesn't say which folder its name starts from, so a longer path may lead to the same file."""
    one, other = same_name(one), same_name(other)
    first, second = _function(one), _function(other)
    if first is None or second is None:
        return posixpath.normpath(one) == posixpath.normpath(other)
    steps_from_the_end = zip(reversed(first.module), reversed(second.module), strict=False)
    return first.name == second.name and all(left == right for left, right in steps_from_the_end)


def _function(model: str) -> _Function | None:
    module, _, name = model.rpartition(":")
    if not _is_dotted_name(name):
        return None
    if module.endswith(".py"):
        steps = posixpath.normpath(module.replace("\\", "/")).removesuffix(".py").split("/")
    elif _is_dotted_name(module):
        steps = module.split(".")
    else:
        return None
    return _Function(tuple(step for step in steps if step not in ("..", "__init__")), name)


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))
