"""WithAnswer a rule's aims into changed documents. Most are guesses; the search tests them."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from .._base.paths import PathError, read, write
from .._base.values import MISSING, Json, Steps, walk
from .._documents.json_format import parse_strict
from .._documents.source import DocumentError
from .._evaluation.runners import Prober
from .._model.suite import Case
from .._patterns.samples import samples
from .._rules.aims import Against, Aim, Given, InItem, InText, Length, Matching, Values
from .._rules.base import CompiledRule, WithAnswer
from .._rules.operators import cleared
from .._rules.patterns import strings_under
from .._schemas.clauses import Clause
from .separation import Proposal, Proposer
from .solver.goals import Solver, progress_along
from .solver.scalars import LONGEST

_PER_EXAMPLE = 120


def retyped(value: Json) -> Json:
    return 0 if isinstance(value, str) else "text"


def _put(document: Json, path: Steps, values: Iterable[Json]) -> Iterator[Json]:
    for value in values:
        with contextlib.suppress(PathError):
            if path or value is not MISSING:
                yield write(document, path, value, make_parents=value is not MISSING)


def blind_changes(document: Json, path: Steps = ()) -> Iterator[Json]:
    """For code that can't say what it looks at: each value deleted, emptied, retyped and made odd."""
    if read(document, path) is MISSING:
        return
    whole, *parts = islice(walk(read(document, path), path), 200)
    for steps, value in [*parts, whole]:
        yield from _put(document, steps, [MISSING, cleared(value), retyped(value), None])
    for steps, value in [*parts, whole]:
        if isinstance(value, dict):
            yield from _put(document, (*steps, "extra"), ["x"])
        else:
            yield from _put(document, steps, _odd_values(value))


def _odd_values(value: Json) -> list[Json]:
    if isinstance(value, str):
        return ["x", value + " TODO", value * 20, value.upper(), value[1:], value + " \n"]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, list):
        return [value + value[:1], [*value, ""], value[::-1]]
    return [] if value is None else [-1, 0, 10**9, 0.5]


class Sources:
    """The proposers for one check."""

    def __init__(self, prober: Prober) -> None:
        self._prober = prober
        self._subject = prober.check.subject
        self._solvers: dict[int, Solver] = {}

    def towards(self, aim: Aim | None, tries: int) -> list[Proposer]:
        """Those that follow the aim, then guesses."""
        if aim is None:
            return [self._in_subject(self.guesses)]

        def aimed(examples: Sequence[Case]) -> Iterator[Proposal]:
            return islice(self.aimed(aim, examples), tries * 2 // 3)

        # Guessing adds nothing to a schema's own search.
        proposers: list[Proposer] = [aimed] if isinstance(aim, Against) else [aimed, self.guesses]
        return [self._in_subject(each) for each in proposers]

    def _in_subject(self, proposer: Proposer) -> Proposer:
        allows = self._subject.allows
        return lambda examples: (each for each in proposer(examples) if allows(each.example.document, each.document))

    def aimed(self, aim: Aim, examples: Sequence[Case]) -> Iterator[Proposal]:
        if isinstance(aim, Against) and aim.clause is not None:
            found = self._against_clause(aim, aim.clause, [example.document for example in examples])
            yield from (Proposal(examples[at], document) for at, document in found)
            return
        for example in examples:
            yield from (Proposal(example, each) for each in islice(self.near(aim, example.document), _PER_EXAMPLE))

    def guesses(self, examples: Sequence[Case]) -> Iterator[Proposal]:
        """From the last example first: they come smallest first, and the largest has the most to change."""
        for example in [*examples[-1:], *examples[:-1]]:
            yield from (Proposal(example, each) for each in self.for_rule(self._prober.rule, example.document))

    def _solver(self, aim: Against) -> Solver:
        if id(aim.bundle) not in self._solvers:
            self._solvers[id(aim.bundle)] = Solver(aim.bundle, formats=aim.formats)
        return self._solvers[id(aim.bundle)]

    def _against_clause(self, aim: Against, clause: Clause, documents: Sequence[Json]) -> Iterator[tuple[int, Json]]:
        """On each route, from the examples that are furthest along it, and from nothing."""
        solver = self._solver(aim)
        values = [read(document, aim.path) for document in documents]
        for route in solver.routes(clause):
            nearest, *others = sorted(range(len(values)), key=lambda at: -progress_along(route, values[at]))
            found = False
            for start in (values[nearest], MISSING):
                if (value := solver.breaking(clause, route, start)) is not MISSING:
                    found = True
                    yield from ((nearest, each) for each in _put(documents[nearest], aim.path, [value]))
            # Another example may give a smaller witness, but seldom the only one.
            if found and others and (value := solver.breaking(clause, route, values[others[0]])) is not MISSING:
                yield from ((others[0], each) for each in _put(documents[others[0]], aim.path, [value]))

    def near(self, aim: Aim, document: Json) -> Iterator[Json]:
        if isinstance(aim, Given):
            for given in [document, *self.near(aim.condition, document)][:4]:
                yield from islice(self.near(aim.aim, given), 40)
        elif isinstance(aim, WithAnswer):
            starts = islice(self.near(aim.aim, document), 20) if aim.aim else [document]
            for start in starts:
                yield from self._turn(start, aim.rules, aim.fail)
        elif isinstance(aim, Against) and aim.clause:
            yield from (each for _, each in self._against_clause(aim, aim.clause, [document]))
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
            return
        first, *rest = rules
        runner = self._prober.part(first)
        if runner.fails(document) is fail:
            yield from self._turn(document, rest, fail)
            return
        turned = (each for each in islice(self.for_rule(first, document), 200) if runner.fails(each) is fail)
        for each in islice(turned, 6):
            yield from self._turn(each, rest, fail)

    def for_rule(self, rule: CompiledRule, document: Json) -> Iterator[Json]:
        for aim in rule.aims():
            yield from islice(self.near(aim, document), 40)
        paths = [each.path for each in rule.tree() if each.path or not each.children]
        for steps in dict.fromkeys(map(self._subject.within, paths)):
            if steps is not None:
                yield from blind_changes(document, steps)


def _with_text(document: Json, aim: Matching) -> Iterator[Json]:
    places = list(islice(strings_under(document, aim.path), 3))
    for text in samples(aim.pattern):
        for steps, old in places:
            yield from _put(
                document, steps, [f"{old} {text}", text, f"{text} {old}", f"x{old}", f"{old}x", f"x {text} x"]
            )
        if not places:
            yield from _put(document, _free_place(document, aim.path), [text, f"x {text} x"])


def _free_place(document: Json, path: Steps) -> Steps:
    container = read(document, path)
    if isinstance(container, list):
        return (*path, len(container))
    return (*path, "extra") if isinstance(container, dict) else path
