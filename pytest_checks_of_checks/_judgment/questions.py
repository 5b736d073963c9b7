"""What a judge is asked, and the recording of what it answers."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .._base.text import document_text
from .._base.values import Json, digest
from .._model.suite import Check, LoadedSuite, beside, same_name
from .panel import question_digest


class NoAnswerError(Exception):
    """A judge refused, was cut off, or said something that is neither pass nor fail."""


@dataclass(frozen=True)
class Question:
    """`case` is for the record alone. A judge sees the rubric item and the document."""

    check: Check
    case: str
    document: Json
    digest: str

    @property
    def key(self) -> str:
        """Opaque, and nothing that a spreadsheet would take for a number or a date."""
        return "k" + digest([self.check.id, self.digest]).encode()[7:17].hex()

    @property
    def text(self) -> str:
        return document_text(self.document)


@dataclass(frozen=True)
class Judge:
    name: str
    model: str | None = None

    @property
    def kind(self) -> str:
        return "person" if self.model is None else "model"

    def record(self, question: Question, passes: bool, reason: str = "") -> Json:
        line = {
            "check": question.check.id,
            "case": question.case,
            "judge": self.name,
            "kind": self.kind,
            "answer": "pass" if passes else "fail",
            "digest": question.digest,
        }
        return {**line, **({"model": self.model} if self.model else {}), **({"reason": reason} if reason else {})}

    def answers(self, suite: LoadedSuite) -> dict[tuple[str, str], tuple[bool, str]]:
        """Its latest answer and reason, by check and digest."""
        own = (same_name(self.name), self.kind, self.model)
        return {
            (each.check, each.digest): (each.passes, each.reason)
            for each in suite.answers
            if (same_name(each.judge), each.kind, each.model) == own
        }


def judgments_file(suite: LoadedSuite) -> Path:
    return beside(suite.path, suite.stem, "judgments")


def questions(suite: LoadedSuite, judge: Judge, *, again: bool) -> list[Question]:
    """Check by check, and in an order that is this judge's own and says nothing of the labels."""
    answered = {} if again else judge.answers(suite)
    found = []
    for check in suite.checks:
        by_digest: dict[str, Question] = {}
        for index in suite.cases_of(check) if check.rule is None else ():
            case = suite.cases[index]
            question = Question(check, case.id, case.document, question_digest(check, case.document))
            if (check.id, question.digest) not in answered:
                by_digest.setdefault(question.digest, question)
        found += sorted(by_digest.values(), key=lambda each: digest([same_name(judge.name), each.digest]))
    return found
