"""Finding a witness: one mutation of a known-good example that the check fails and its twin passes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from .._base import limits
from .._base.paths import difference, format_path, parse_path, read, write
from .._base.values import MISSING, Json, Steps, depth_of, equal, members, size_of
from .._findings.witness import Witness
from .._model.suite import Case, Check, LoadedSuite
from .._rules.aims import Against, Aim
from .._rules.base import CompiledRule
from .._rules.operators import AppendText, Clear, Delete, NotApplicableError, Set, cleared, mutate
from .proposals import Proposal, Proposer, answer

_OPERATORS = {kind.name: kind for kind in (AppendText, Clear, Delete, Set)}
_SMALL_ENOUGH = 150
_COMPARED = 3


def as_mutation(example: Case, document: Json) -> Witness | None:
    """The one operator that makes the document, with the mutant that applying it really gives."""
    steps, _, _ = difference(example.document, document)
    steps = steps[: next((at for at, step in enumerate(steps) if step in ("*", "**")), len(steps))]
    before, after = read(example.document, steps), read(document, steps)
    if (
        steps
        and len(parent := read(document, steps[:-1])) < len(read(example.document, steps[:-1]))
        and isinstance(parent, list)
    ):
        after = MISSING  # the later items have moved up
    operator: dict[str, Json] = {"op": "set", "path": format_path(steps), "value": after}
    if after is MISSING or (before is not MISSING and equal(after, cleared(before))):
        operator = {"op": "delete" if after is MISSING else "clear", "path": operator["path"]}
    elif isinstance(before, str) and isinstance(after, str) and before and after.startswith(before):
        operator = {"op": "append_text", "path": operator["path"], "text": after[len(before) :]}
    if len(steps) + depth_of(after) > limits.DEPTH - 4:  # it must still fit inside an example set
        return None
    try:
        mutant = mutate(_OPERATORS[operator["op"]](operator), parse_path(operator["path"]), example.document)
    except NotApplicableError:
        return None
    return Witness(example.id, operator, mutant)


def shrink(document: Json, steps: Steps, still: Callable[[Json], bool], tries: int) -> Json:
    """The document without as much under `steps` as can go while `still` holds."""
    pending = [steps]
    for here in pending:
        for key, _ in reversed(members(read(document, here))):
            tries -= 1
            if tries < 0:
                return document
            if still(smaller := write(document, (*here, key), MISSING)):
                document = smaller
        pending += [(*here, key) for key, item in members(read(document, here)) if isinstance(item, (dict, list))]
    return document


class WitnessSearch:
    """For one check."""

    def __init__(self, suite: LoadedSuite, check: Check, rule: CompiledRule) -> None:
        self._rule = rule
        self._examples = sorted(
            (case for case in suite.good if case.is_for(check)), key=lambda case: size_of(case.document)
        )[:60]
        self._proposer = Proposer()
        self._tries = 300 if check.runs_user_code else 1500
        self._last: Witness | None = None

    def find(self, twin: CompiledRule, aim: Aim | None) -> Witness | None:
        def tells(document: Json) -> bool:
            return answer(twin, document) is False and answer(self._rule, document) is True

        # The witness of a bound loosened by one also pins the whole bound, which comes next.
        if self._last is not None and tells(self._last.document):
            return self._last
        found: list[Witness] = []
        for at, document in islice(self._proposals(aim, lambda: bool(found)), self._tries):
            witness = as_mutation(self._examples[at], document) if tells(document) else None
            if witness is not None and tells(witness.document):
                found.append(witness)
                if size_of(witness.operator) <= _SMALL_ENOUGH or len(found) == _COMPARED:
                    break
        if not found:
            return None
        best = min(found, key=lambda witness: size_of(witness.operator))
        if best.operator["op"] == "set":
            example = next(case for case in self._examples if case.id == best.example)
            smaller = as_mutation(example, shrink(best.document, parse_path(best.operator["path"]), tells, 150))
            if smaller and size_of(smaller.operator) < size_of(best.operator) and tells(smaller.document):
                best = smaller
        self._last = best
        return best

    def _proposals(self, aim: Aim | None, has_one: Callable[[], bool]) -> Iterator[Proposal]:
        documents = [case.document for case in self._examples]
        if aim is not None:
            yield from islice(self._proposer.across(aim, documents), self._tries * 2 // 3)
        if has_one() or isinstance(aim, Against):  # guessing adds nothing to a schema's own search
            return
        for at in dict.fromkeys([len(documents) - 1, *range(len(documents))]):
            yield from ((at, each) for each in self._proposer.for_rule(self._rule, documents[at]))
