"""WithAnswer a rule's aims into changed documents. Most are guesses; the witness search tests them."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from .._base.answers import CheckError
from .._base.paths import PathError, read, write
from .._base.values import MISSING, Json, Steps, walk
from .._documents.json_format import parse_strict
from .._documents.source import DocumentError
from .._patterns.samples import samples
from .._rules.aims import Against, Aim, Given, InItem, InText, Length, Matching, Values
from .._rules.base import CompiledRule, WithAnswer
from .._rules.operators import cleared
from .._rules.patterns import strings_under
from .solver.goals import Solver, progress_along
from .solver.scalars import LONGEST

#: The index of a known-good example, and what was made of it.
Proposal = tuple[int, Json]


def retyped(value: Json) -> Json:
    return 0 if isinstance(value, str) else "text"


def _put(document: Json, path: Steps, values: Iterable[Json]) -> Iterator[Json]:
    for value in values:
        with contextlib.suppress(PathError):
            if path or value is not MISSING:
                yield write(document, path, value, make_parents=value is not MISSING)


def blind_changes(document: Json, path: Steps = ()) -> Iterator[Json]:
    """For code that can't say what it looks at: each value deleted, emptied, retyped and made odd."""
    places = list(islice(walk(read(document, path), path), 200))
    places = places[1:] + places[:1] if places[0][1] is not MISSING else []
    for steps, value in places:
        yield from _put(document, steps, [MISSING, cleared(value), retyped(value), None])
    for steps, value in places:
        if isinstance(value, str):
            yield from _put(
                document, steps, ["x", value + " TODO", value * 20, value.upper(), value[1:], value + " \n"]
            )
        elif isinstance(value, (int, float)):
            yield from _put(document, steps, [not value] if isinstance(value, bool) else [-1, 0, 10**9, 0.5])
        elif isinstance(value, list):
            yield from _put(document, steps, [value + value[:1], [*value, ""], value[::-1]])
        elif isinstance(value, dict):
            yield from _put(document, (*steps, "extra"), ["x"])


class Proposer:
    def __init__(self) -> None:
        self._solvers: dict[int, Solver] = {}

    def across(self, aim: Aim, documents: Sequence[Json]) -> Iterator[Proposal]:
        if not isinstance(aim, Against) or aim.clause is None:
            return (
                (at, each) for at, document in enumerate(documents) for each in islice(self.near(aim, document), 120)
            )
        return self._against_clause(aim, documents)

    def _solver(self, aim: Against) -> Solver:
        if id(aim.bundle) not in self._solvers:
            self._solvers[id(aim.bundle)] = Solver(aim.bundle, formats=aim.formats)
        return self._solvers[id(aim.bundle)]

    def _against_clause(self, aim: Against, documents: Sequence[Json]) -> Iterator[Proposal]:
        """On each route, from the examples that are furthest along it, and from nothing."""
        solver = self._solver(aim)
        values = [read(document, aim.path) for document in documents]
        for route in solver.routes(aim.clause) if aim.clause else ():
            nearest = sorted(range(len(values)), key=lambda at: -progress_along(route, values[at]))
            starts = [
                (nearest[0], values[nearest[0]]),
                (nearest[0], MISSING),
                *((at, values[at]) for at in nearest[1:2]),
            ]
            found = False
            for attempt, (at, start) in enumerate(starts):
                if attempt == 2 and not found:
                    break  # another example may give a smaller witness, but seldom the only one
                value = solver.breaking(aim.clause, route, start) if aim.clause else MISSING
                if value is not MISSING:
                    found = True
                    yield from ((at, each) for each in _put(documents[at], aim.path, [value]))

    def near(self, aim: Aim, document: Json) -> Iterator[Json]:
        if isinstance(aim, Given):
            for given in [document, *self.near(aim.condition, document)][:4]:
                yield from islice(self.near(aim.aim, given), 40)
        elif isinstance(aim, WithAnswer):
            for start in islice(self.near(aim.aim, document), 20) if aim.aim else [document]:
                yield from self._turn(start, aim.rules, aim.fail)
        elif isinstance(aim, Against) and aim.clause:
            yield from (each for _, each in self._against_clause(aim, [document]))
        elif isinstance(aim, Matching):
            yield from _with_text(document, aim)
        elif isinstance(aim, (Values, Length, InItem, InText, Against)):
            yield from _put(document, aim.path, self._values(aim, read(document, aim.path)))

    def _values(self, aim: Values | Length | InItem | InText | Against, value: Json) -> Iterator[Json]:
        if isinstance(aim, Values):
            yield from aim.values
        elif isinstance(aim, Length):
            items = value if isinstance(value, list) else []
            if aim.length <= LONGEST:
                yield items[: aim.length] + (items[-1:] or ["x"]) * (aim.length - len(items))
        elif isinstance(aim, InItem):
            items = value if isinstance(value, list) and value else [{}]
            for index, item in enumerate(items[:3]):
                yield from ([*items[:index], each, *items[index + 1 :]] for each in self.near(aim.aim, item))
        elif isinstance(aim, InText):
            with contextlib.suppress(DocumentError):
                inner = parse_strict(value) if isinstance(value, str) else {}
                yield from (json.dumps(each, ensure_ascii=False) for each in self.near(aim.aim, inner))
        elif (turned := self._solver(aim).turned(value)) is not MISSING:
            yield turned

    def _turn(self, document: Json, rules: Sequence[CompiledRule], fail: bool) -> Iterator[Json]:
        if not rules:
            yield document
        elif answer(rules[0], document) is fail:
            yield from self._turn(document, rules[1:], fail)
        else:
            turned = (each for each in islice(self.for_rule(rules[0], document), 200) if answer(rules[0], each) is fail)
            for each in islice(turned, 6):
                yield from self._turn(each, rules[1:], fail)

    def for_rule(self, rule: CompiledRule, document: Json) -> Iterator[Json]:
        for aim in rule.aims():
            yield from islice(self.near(aim, document), 40)
        for steps in dict.fromkeys(each.path for each in rule.tree() if each.path or not each.children):
            yield from blind_changes(document, steps)


def answer(rule: CompiledRule, document: Json) -> bool | None:
    """Whether the rule fails the document; None for an error."""
    try:
        return rule.fails(document)
    except (CheckError, RecursionError):
        return None


def _with_text(document: Json, aim: Matching) -> Iterator[Json]:
    places = list(islice(strings_under(document, aim.path), 3))
    for text in samples(aim.pattern):
        for steps, old in places:
            yield from _put(
                document, steps, [f"{old} {text}", text, f"{text} {old}", f"x{old}", f"{old}x", f"x {text} x"]
            )
        if not places:
            container = read(document, aim.path)
            step = (
                (len(container),) if isinstance(container, list) else ("extra",) if isinstance(container, dict) else ()
            )
            yield from _put(document, (*aim.path, *step), [text, f"x {text} x"])
