"""What every compiled rule can do."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from .._base.values import MISSING, Json, Steps
from .._documents.source import Place
from .aims import Aim
from .extension import Rule

if TYPE_CHECKING:
    from .context import Context


class Violation(NamedTuple):
    path: Steps
    message: str
    value: Json = MISSING


class CheckError(Exception):
    """A rule gave no answer. It is neither a pass nor a catch."""

    def __init__(self, message: str, *, timed_out: bool = False) -> None:
        super().__init__(message)
        self.timed_out = timed_out


@dataclass(frozen=True)
class Twin:
    """A copy of a rule with one clause lost."""

    name: str
    clause: str
    place: Place
    path: Steps
    build: Callable[[], CompiledRule]
    aim: Aim | None = None


class CompiledRule(Rule):
    """A built-in rule. Unlike a plugin's, it lists `path` among its keys and gets the whole document."""

    path: Steps = ()
    children: tuple[CompiledRule, ...] = ()
    #: Users' Python runs on a copy of the document, and again in a fresh interpreter.
    runs_python: ClassVar[bool] = False
    #: Its answers are kept, since asking again costs time and may give another answer.
    runs_user_code: ClassVar[bool] = False
    default_why = ""

    def __init__(self, options: Mapping[str, Json], place: Place, context: Context) -> None:
        self.options = options
        self.place = place
        if "path" in options:
            self.path = context.problems.path(options["path"], place / "path")

    def violations(self, value: Json) -> Iterator[Violation]:
        """What is wrong with a document; CheckError when there is no answer."""
        raise NotImplementedError

    def fails(self, document: Json) -> bool:
        return next(self.violations(document), None) is not None

    def paths(self) -> list[tuple[Steps, Place]]:
        """The places that this rule itself reads, each with where the suite names it."""
        return [(self.path, self.place / "path")] if self.path else []

    def inner_documents(self, document: Json) -> list[Json]:
        """What the children see as `$`."""
        return [document]

    def lift_path(self, path: Steps) -> Steps:
        """A child's path, as seen from this rule's document."""
        return path

    def clause_twins(self, weaker: bool) -> Iterator[Twin]:
        """Copies that pass more documents or, for use under `not`, fewer."""
        return iter(())

    def declared_twins(self) -> Iterator[Twin]:
        return iter(())

    def aims(self) -> Iterator[Aim]:
        """Changes to a document that are likely to turn this rule's answer, either way."""
        return iter(())

    def twins(self, weaker: bool = True) -> list[Twin]:
        """Its clauses' twins. A rule of one clause has the twin that lost it all."""
        twins = list(self.clause_twins(weaker))
        if twins or any(rule.runs_user_code for rule in self.tree()):
            return twins
        return [self.twin("rule", f"the rule {self.name}", None, lambda: Constant(passes=weaker))]

    def twin(
        self, name: str, clause: str, key: str | None, build: Callable[[], CompiledRule], aim: Aim | None = None
    ) -> Twin:
        return Twin(name, clause, self.place / key if key else self.place, self.path, build, aim)

    def but(self, **changes: Any) -> Callable[[], CompiledRule]:
        def build() -> CompiledRule:
            changed = copy.copy(self)
            vars(changed).update(changes)
            return changed

        return build

    def tree(self) -> Iterator[CompiledRule]:
        pending = [self]
        while pending:
            rule = pending.pop()
            yield rule
            pending.extend(reversed(rule.children))


class Constant(CompiledRule):
    """What is left of a rule that has lost everything."""

    def __init__(self, *, passes: bool) -> None:
        self.passes = passes

    def violations(self, value: Json) -> Iterator[Violation]:
        if not self.passes:
            yield Violation((), "fails everything", value)
