"""Computing a check's row: every case in file order, then really again in reverse."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence

from .._base import limits
from .._base.answers import CheckError, Objection
from .._base.values import Steps
from .._judgment.panel import panel_row
from .._model.row import ELSEWHERE, FAIL, PASS, Row
from .._model.suite import Check, LoadedSuite
from .._rules.base import CompiledRule, Twin
from .._usercode.originals import read_from
from .interpreter import SecondInterpreter
from .passes import Pass


def compute_row(suite: LoadedSuite, check: Check, interpreter: SecondInterpreter) -> Row:
    rule = check.rule
    if rule is None:
        return panel_row(suite, check)
    order, places, keep = suite.cases_of(check), _places(suite, check), check.runs_user_code
    first, slowest = Pass.over(len(suite.cases)), 0.0
    if check.runs_python:
        with first.watching_randomness(1):
            for index in order:
                start = time.monotonic()
                first.run(rule, suite.documents, [index], places, keep=True)
                slowest = max(slowest, time.monotonic() - start)
    elif keep:
        for index in order:
            with read_from(suite.cases[index].file, suite.documents[index]):
                first.run(rule, suite.documents, [index], places, keep=True)
    else:
        first.run(rule, suite.documents, order, places, keep=keep)
    second = Pass.over(len(suite.cases), first.timeouts)
    if keep and not check.runs_python:
        for index in order[::-1]:
            with read_from(suite.cases[index].file, suite.documents[index]):
                second.run(rule, suite.documents, [index], places, keep=True)
    elif not check.runs_python:
        second.run(rule, suite.documents, order[::-1], places, keep=keep)
    elif check.same_process:
        with second.watching_randomness(2):
            second.run(rule, suite.documents, order[::-1], places, keep=True)
    else:
        interpreter.run(suite, check, order[::-1], places, second, slowest)
    row = Row(
        bytes(first.cells),
        bytes(second.cells),
        {**second.errors, **first.errors},
        {**second.violations, **first.violations},
        uses_randomness=first.uses_randomness or second.uses_randomness,
        slowest=slowest,
    )
    for name, twin in declared_twins(check).items():
        with Pass.over(0).watching_randomness(3):
            told = telling_case(rule.edited(twin.edit), suite, row, order)
        row.twins[name] = None if told is None else suite.cases[told].id
    return row


def _places(suite: LoadedSuite, check: Check) -> dict[int, Steps]:
    """`at` binds a case's targets or, where it has none, every check."""
    labels = ((index, suite.cases[index].label) for index in suite.placed)
    return {
        index: label.at for index, label in labels if label.at is not None and check.id in (label.targets or [check.id])
    }


def declared_twins(check: Check) -> dict[str, Twin]:
    """By the callable's own name, or its whole reference where two share that."""
    twins = list(check.rule.declared_twins()) if check.rule else []
    short = Counter(twin.name.rpartition(":")[2] for twin in twins)
    named: dict[str, Twin] = {}
    for twin in twins:
        name = twin.name.rpartition(":")[2]
        name = name if short[name] == 1 else twin.name
        named[name if name not in named else f"{name}-{len(named) + 1}"] = twin
    return named


def telling_case(twin: CompiledRule, suite: LoadedSuite, row: Row, order: Sequence[int]) -> int | None:
    """The first case on which the twin gives the other answer. A crash tells nothing."""
    timeouts = 0
    for index in order:
        if row.cells[index] in (PASS, FAIL, ELSEWHERE):
            try:
                if twin.fails(suite.documents[index]) == (row.cells[index] == PASS):
                    return index
            except CheckError as error:
                timeouts += error.timed_out
                if timeouts >= limits.TIMEOUTS_PER_CHECK:
                    break
    return None


def violations_of(suite: LoadedSuite, check: Check, row: Row, index: int) -> list[Objection]:
    if check.rule is None or check.runs_user_code:
        return row.violations.get(index, [])
    found: list[Objection] = []
    try:
        found.extend(check.rule.violations(suite.documents[index]) if row.cells[index] in (FAIL, ELSEWHERE) else ())
    except CheckError:
        return found  # the pass stopped at the first violation, before whatever times out
    return found
