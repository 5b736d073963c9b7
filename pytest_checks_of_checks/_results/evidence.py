"""The documents and violations behind each cell. Only the HTML report holds them."""

from __future__ import annotations

from pathlib import Path

from .._base.paths import format_path
from .._base.text import document_text, printable, shorten, value_aside
from .._base.values import Json, shared_start, size_of
from .._evaluation.rows import violations_of
from .._model.row import PASS, Row
from .._model.suite import Check, LoadedSuite
from .explain import describe_change

_SHOWN_SIZE = 100_000


def _lines(document: Json) -> list[str]:
    return [printable(line.expandtabs(4)) for line in shorten(document_text(document), 3 * _SHOWN_SIZE).split("\n")]


def case_evidence(suite: LoadedSuite, base: Path) -> Json:
    """A mutant is stored as the lines that differ from its example, which keeps a large matrix small."""
    cases: list[Json] = []
    examples: dict[str, tuple[int, list[str], bool]] = {}
    for case in suite.cases:
        entry = {
            "id": printable(case.id),
            "kind": case.kind,
            "place": printable((case.origin or case.label.place).shown(base)),
        }
        entry.update({"why": printable(case.label.why)} if case.label.why else {})
        if case.base is None:
            lines = _lines(case.document)
            examples[case.id] = len(cases), lines, size_of(case.document) <= _SHOWN_SIZE
            cases.append({**entry, "lines": lines})
            continue
        position, before, is_small = examples[case.base.id]
        after = _lines(case.document) if is_small else before
        start = shared_start(before, after)
        end = shared_start(before[start:][::-1], after[start:][::-1])
        splice = [start, len(before) - start - end, after[start : len(after) - end]] if is_small else None
        cases.append({**entry, "base": position, "splice": splice, "change": printable(describe_change(case))})
    return {"cases": cases}


def row_evidence(suite: LoadedSuite, check: Check, row: Row) -> Json:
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
            said[str(index)] = texts.setdefault("\n".join(map(printable, lines)), len(texts))
    return {"cells": row.cells.decode(), "targets": suite.targets_of(check), "said": said, "texts": list(texts)}
