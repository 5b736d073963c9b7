"""Where a rule expects a telling document to lie, as data. The searching is done elsewhere."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from .._base.values import Json, Steps

if TYPE_CHECKING:
    from .._schemas.bundle import Bundle
    from .._schemas.clauses import Clause
    from .base import CompiledRule


@dataclass(frozen=True)
class Values:
    """One of these values at the path. MISSING deletes."""

    path: Steps
    values: tuple[Json, ...]


@dataclass(frozen=True)
class Length:
    """The list at the path, cut or padded to this length."""

    path: Steps
    length: int


@dataclass(frozen=True)
class Matching:
    """Text under the path that the pattern matches."""

    path: Steps
    pattern: str


@dataclass(frozen=True)
class InItem:
    """The aim, in an item of the list at the path."""

    path: Steps
    aim: Aim


@dataclass(frozen=True)
class InText:
    """The aim, in the JSON text at the path."""

    path: Steps
    aim: Aim


@dataclass(frozen=True)
class Given:
    """The aim, where a condition holds."""

    condition: Values
    aim: Aim


@dataclass(frozen=True)
class Turning:
    """The aim, where these rules also fail or, with `fail` false, pass."""

    aim: Aim | None
    rules: tuple[CompiledRule, ...]
    fail: bool = True


@dataclass(frozen=True)
class Against:
    """A value at the path that breaks this clause of a schema alone, or without one, turns its answer."""

    path: Steps
    bundle: Bundle
    clause: Clause | None
    formats: bool


Aim: TypeAlias = Values | Length | Matching | InItem | InText | Given | Turning | Against
