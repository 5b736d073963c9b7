"""What a contrast has shown, as findings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._base.answers import Objection
from ..._base.changes import differences_between, visible
from ..._base.paths import format_path, is_under, read
from ..._base.text import shorten, some
from ..._base.values import MISSING, Json, Steps
from ..._findings.finding import Finding
from ..._findings.kinds import Kind, Severity
from ..._search.separation import Proposal
from ..._search.solver.nodes import type_of
from ..audit.section import CheckAnswer, Exhibit
from .clauses import ChangedClause, RuleChange
from .contrast import Contrast, Shown, Way
from .section import Changed

_PLURALS = {"null": "null", "fraction": "numbers with a fraction"}
_CASES_KEPT = 20


def findings_of(contrast: Contrast, changes: Sequence[RuleChange], check: str | None) -> Iterator[Finding]:
    found = {way: _witnessed(contrast, way, shown, check) for way, shown in contrast.shown.items()}
    witnessed = {way.clause for way, finding in found.items() if finding}
    told = {clause.rewrite for clause in witnessed}
    for change in changes:
        for clause in change.clauses:
            yield from filter(None, (found.get(Way(clause, loosened)) for loosened in (True, False)))
            is_told = clause in witnessed or (clause.rewrite is not None and clause.rewrite in told)
            if not (is_told or clause.is_doubtful or contrast.whole in witnessed or change.is_harmless(clause)):
                told.add(clause.rewrite)
                yield _unproven(contrast, clause, check)
    yield from filter(None, (found.get(Way(contrast.whole, loosened)) for loosened in (True, False)))


def _witnessed(contrast: Contrast, way: Way, shown: Shown, check: str | None) -> Finding | None:
    """Both versions are asked once more, so that a check that wavers gives no witness."""
    clause, document = way.clause, shown.proposal.document
    passing, failing = (contrast.new, contrast.old) if way.loosened else (contrast.old, contrast.new)
    for runner in (passing, failing):
        runner.strikes.clear()
    objections = failing.ask(document, whole=True).objections
    if not objections or passing.fails(document) is not False:
        return None
    steps, value = _place(shown, objections)
    sentence = _sentence(steps, value, way)
    if shown.cases:
        sentence += f" This shows in {some(shown.cases)}."
    exhibit = exhibit_of(shown.proposal, "pass" if way.loosened else "fail")
    facts = Changed(exhibit, clause.edit, shown.cases[:_CASES_KEPT], clause.diff)
    kind = Kind.LOOSENED if way.loosened else Kind.TIGHTENED
    path = format_path(steps) if steps else None
    return Finding(kind, sentence, clause.position, check, path, facts, "note" if shown.cases else None)


def _place(shown: Shown, objections: Sequence[Objection]) -> tuple[Steps, Json]:
    """Where the rejecting version objects, with the value there. Where it only says no, the one edit to the example."""
    example, document = shown.proposal
    there = [each for each in objections if is_under(each.path, shown.steps)]
    if not there and isinstance(read(document, shown.steps[:-1]), (dict, list)):
        return shown.steps, read(document, shown.steps)
    # A clause that is about a missing key has that key for its place, and so no other objection.
    objection = min(there or objections, key=lambda each: each.value is MISSING)
    steps, value = objection.path, objection.value
    if isinstance(value, (dict, list)) and example.document is not MISSING and steps == shown.steps:
        edits = [each for each in differences_between(example.document, document) if is_under(each.steps, steps)]
        if len(edits) == 1:
            return edits[0].steps, edits[0].after
    return steps, read(document, steps) if value is MISSING else value


def _sentence(steps: Steps, value: Json, way: Way) -> str:
    subject = f"`{format_path(steps)}`" if steps else "it"
    if value is MISSING:
        return f"{subject} is {'no longer' if way.loosened else 'now'} required."
    edit = "" if way.clause.diff else f" ({way.clause.edit})"
    what = _PLURALS.get(type_of(value), f"{type_of(value)}s") if way.clause.is_about_types else visible(value)
    return f"{subject} {'now' if way.loosened else 'no longer'} accepts {what}{edit}."


def exhibit_of(proposal: Proposal, answer: CheckAnswer) -> Exhibit:
    example, document = proposal
    if example.document is MISSING:
        return Exhibit(document, answer)
    differences = list(differences_between(example.document, document))
    return Exhibit(document, answer, example.id, differences)


def _unproven(contrast: Contrast, clause: ChangedClause, check: str | None) -> Finding:
    """A crash is no answer, and so no witness. One that is new deserves a look all the same."""
    message = f"no witness was found for this change ({clause.edit}), which doesn't make it safe."
    for is_new, (example, document) in sorted(contrast.crashes.items()):
        change = "; ".join(map(str, differences_between(example.document, document)))
        where = f"{example.id}, with {shorten(change, 200)}" if change else example.id
        message += f" Only the {'new' if is_new else 'earlier'} version crashes on the example {where}."
    facts = Changed(None, clause.edit, (), clause.diff)
    severity: Severity | None = "warning" if True in contrast.crashes else None
    return Finding(Kind.UNPROVEN_CHANGE, message, clause.position, check, None, facts, severity)
