"""Questions out to a spreadsheet, and answers back in."""

from __future__ import annotations

import contextlib
import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path

from .._base.text import show
from .._base.values import Json, equal
from .._documents.encoding import read_bytes, unix_lines
from .._documents.source import DocumentError, Place
from .._documents.tables import table_rows
from .._findings.problems import Problems
from .questions import Question

COLUMNS = ("check", "key", "rubric_item", "document", "answer", "reason")
CELL_LIMIT = 32_767
_ANSWERS = {**dict.fromkeys(["pass", "yes", "true", "1"], True), **dict.fromkeys(["fail", "no", "false", "0"], False)}
_FORMULA = re.compile(r"[\t\r\n']|\s*[=+\-@＝＋－＠]")  # noqa: RUF001


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    cell = cell.encode("utf-8", "backslashreplace").decode().replace("\0", "\\x00")
    return f"'{cell}" if _FORMULA.match(cell) else cell


def export_sheet(questions: Sequence[Question]) -> bytes:
    sheet = io.StringIO()
    # Every cell in quotes, so that a program that splits at semicolons or tabs finds no formula either.
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)
    sheet.write(",".join(COLUMNS) + "\r\n")
    for each in questions:
        writer.writerow([*map(_as_text, (each.check.id, each.key, each.check.rubric_item, each.text)), "", ""])
    return sheet.getvalue().encode("utf-8-sig")  # the mark tells Excel that it is UTF-8


def import_sheet(path: Path, questions: Sequence[Question], problems: Problems) -> list[tuple[Question, bool, str]]:
    by_key = {question.key: question for question in questions}
    answers: dict[str, tuple[Question, bool, str]] = {}
    try:
        rows = list(table_rows(read_bytes(path), ["answer"], COLUMNS))
    except DocumentError as error:
        problems.unreadable(path, error)
        return []
    for line, row in rows:
        place = Place.of_file(path, line)
        if isinstance(row, DocumentError):
            problems.add(place, str(row))
        elif "answer" not in row or not {"key", "document"} & row.keys():
            problems.add(Place.of_file(path), 'the sheet needs the column "answer", and "key" or "document".')
            break
        elif word := row["answer"].strip().lower():
            key = row.get("key", "").strip().lower()
            matches = [by_key[key]] if key in by_key else _by_document(row, questions)
            if word not in _ANSWERS:
                problems.add(
                    place, f"{show(row['answer'])} is no answer. Write pass or fail (or yes/no, true/false, 1/0)."
                )
            elif len(matches) != 1:
                fix = (
                    'fits several checks. Fill in "check".'
                    if matches
                    else "matches no current question. If its document or rubric item has changed, export again."
                )
                problems.add(place, f"this row {fix}")
            elif (
                answers.setdefault(matches[0].key, (matches[0], _ANSWERS[word], row.get("reason", "").strip()))[1]
                != _ANSWERS[word]
            ):
                problems.add(place, "an earlier row gives the other answer to the same question. Keep one.")
    return list(answers.values())


def _same_text(cell: str, text: str) -> bool:
    """Some programs keep the apostrophe that marks text, and some drop it."""
    return cell.strip() in (unix_lines(text).strip(), unix_lines(_as_text(text)).strip())


def _by_document(row: dict[str, Json], questions: Sequence[Question]) -> list[Question]:
    if "document" not in row:
        return []
    parsed = []
    with contextlib.suppress(ValueError, RecursionError):
        parsed.append(json.loads(row["document"]))
    return [
        each
        for each in questions
        if all(
            not row.get(column, "").strip() or _same_text(row[column], text)
            for column, text in (("check", each.check.id), ("rubric_item", each.check.rubric_item))
        )
        and (
            _same_text(row["document"], each.text)
            or (not isinstance(each.document, str) and any(equal(value, each.document) for value in parsed))
        )
    ]
