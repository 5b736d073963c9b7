"""Failures and warnings as the baseline names them, each with the entry that excuses it, if there is one."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .._findings.finding import Finding
from .._findings.kinds import Kind
from .._model.baseline import BaselineEntry

IN_BASELINE = "in the baseline"
_NAMED_BY_PLACE = frozenset(
    {Kind.DEAD_PATH, Kind.NEVER_TRIGGERED, Kind.UNTARGETED, Kind.UNCOVERED_FIELD}
    | {Kind.USES_RANDOMNESS, Kind.ONLY_GENERATED_EVIDENCE, Kind.TOO_FEW_CASES}
)


class Lookup(NamedTuple):
    """One trouble, and what the baseline has for it."""

    #: As it would be recorded now.
    entry: BaselineEntry
    recorded: BaselineEntry | None


@dataclass(frozen=True)
class CheckTroubles:
    """Of one check, without what `xfail`, `expected` or a tolerance excuses."""

    troubles: Sequence[Lookup] = ()
    #: The cases with an error or an unstable pass. No entry excuses those.
    broken: Sequence[str] = ()
    excuses_verdict: bool = False

    @property
    def new(self) -> list[str]:
        """What fails beside the recorded failures. Empty when none is recorded."""
        if not any(recorded for _, recorded in self.troubles):
            return []
        return [*(entry.words for entry, recorded in self.troubles if not recorded), *self.broken]

    @cached_property
    def excused_cases(self) -> frozenset[str]:
        return frozenset(entry.case for entry, recorded in self.troubles if recorded and entry.case)

    @cached_property
    def excused_twins(self) -> frozenset[str]:
        return frozenset(entry.about for entry, recorded in self.troubles if recorded and entry.kind == "untold-twin")


class SuiteBaseline(NamedTuple):
    """What it takes to name one suite's troubles, and to look them up."""

    suite_key: tuple[str, str]
    #: Of each case's document, by its id.
    digests: Mapping[str, str]
    #: The recorded entries, by their check.
    recorded: Mapping[str, Sequence[BaselineEntry]]

    def entry(self, check: str, kind: str, *, about: str = "", case: str = "", found_by: str = "") -> BaselineEntry:
        return BaselineEntry(*self.suite_key, check, kind, about, self.digests.get(case, ""), case, found_by)

    def entries_of(self, finding: Finding, found_by: str = "") -> list[BaselineEntry]:
        """One for each of its cases."""
        check, kind, about = finding.check or "", finding.kind.word, what_about(finding)
        return [self.entry(check, kind, about=about, case=case, found_by=found_by) for case in finding.cases or [""]]


def what_about(finding: Finding) -> str:
    """Holds no line and no case's id, since those shift. Where nothing else tells findings apart, their words do."""
    identity = finding.facts.identity if finding.facts else None
    if identity is None and not finding.cases and finding.kind not in _NAMED_BY_PLACE:
        identity = finding.message
    return ": ".join(filter(None, (finding.path, identity)))


def looked_up(entries: Sequence[BaselineEntry], recorded: Iterable[BaselineEntry]) -> list[Lookup]:
    """A recorded entry excuses one trouble at most. Among equal documents, the case with its id comes first."""
    unused = list(recorded)
    found: dict[int, BaselineEntry] = {}
    for key in (_with_case, _without_case):
        waiting: dict[Hashable, deque[BaselineEntry]] = {}
        for each in unused:
            waiting.setdefault(key(each), deque()).append(each)
        for index, entry in enumerate(entries):
            if index not in found and (equals := waiting.get(key(entry))):
                found[index] = equals.popleft()
        unused = [each for equals in waiting.values() for each in equals]
    return [Lookup(entry, found.get(index)) for index, entry in enumerate(entries)]


def _with_case(entry: BaselineEntry) -> Hashable:
    return entry, entry.case


def _without_case(entry: BaselineEntry) -> Hashable:
    return entry
