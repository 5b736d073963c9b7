"""The documents and violations behind each cell. Only the HTML report holds them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from .._base.paths import format_path
from .._base.text import document_text, printable, shorten, value_aside
from .._base.values import Json, shared_start, size_of
from .._evaluation.rows import violations_of
from .._model.row import PASS, Row
from .._model.suite import CaseKind, Check, LoadedSuite
from .explain import describe_change

_SHOWN_SIZE = 100_000


class Splice(NamedTuple):
    """The lines that make a mutant of its example."""

    start: int
    removed: int
    added: Sequence[str]


@dataclass(frozen=True)
class CaseEvidence:
    id: str
    kind: CaseKind
    place: str
    why: str
    #: An example's document.
    lines: Sequence[str] = ()
    #: A mutant's example, by its position among the cases.
    base: int | None = None
    #: None where the example is too large to compare.
    splice: Splice | None = None
    change: str = ""


@dataclass(frozen=True)
class RowEvidence:
    cells: str
    targets: Sequence[int]
    #: For each case that the check said something about, the position of that in `texts`.
    said: Mapping[int, int]
    texts: Sequence[str]


def _lines(document: Json) -> list[str]:
    return [printable(line.expandtabs(4)) for line in shorten(document_text(document), 3 * _SHOWN_SIZE).split("\n")]


def case_evidence(suite: LoadedSuite, base: Path) -> list[CaseEvidence]:
    """A mutant is stored as the lines that differ from its example, which keeps a large matrix small."""
    cases: list[CaseEvidence] = []
    positions: dict[str, int] = {}
    small: set[str] = set()
    for case in suite.cases:
        place = printable((case.origin or case.label.place).shown(base))
        entry = CaseEvidence(printable(case.id), case.kind, place, printable(case.label.why))
        if case.base is None:
            positions[case.id] = len(cases)
            if size_of(case.document) <= _SHOWN_SIZE:
                small.add(case.id)
            cases.append(replace(entry, lines=_lines(case.document)))
            continue
        position = positions[case.base.id]
        splice = _splice(cases[position].lines, _lines(case.document)) if case.base.id in small else None
        cases.append(replace(entry, base=position, splice=splice, change=printable(describe_change(case))))
    return cases


def _splice(before: Sequence[str], after: Sequence[str]) -> Splice:
    start = shared_start(before, after)
    end = shared_start(before[start:][::-1], after[start:][::-1])
    return Splice(start, len(before) - start - end, after[start : len(after) - end])


def row_evidence(suite: LoadedSuite, check: Check, row: Row) -> RowEvidence:
    texts: dict[str, int] = {}
    said = {}
    for index, cell in enumerate(row.cells):
        if cell == PASS and index not in row.violations:
            continue
        lines = [row.errors[index]] if index in row.errors else []
        for each in violations_of(suite, check, row, index)[:5]:
            value = value_aside(each.value)
            lines.append(f"{format_path(each.path)}: {each.message}{value}" if check.rule else each.message)
        if lines:
            said[index] = texts.setdefault("\n".join(map(printable, lines)), len(texts))
    return RowEvidence(row.cells.decode(), suite.targets_of(check), said, list(texts))
