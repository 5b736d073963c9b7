"""The witnesses as an example set, for a person to read and keep."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._base.text import slug, unused_name
from ..._base.values import Json, canonical
from ..._documents.source import relative
from ..._evaluation.in_process import in_process
from ..._findings.witness import Witness
from ..._model.suite import Check
from ..._results.evaluation import Evaluation
from ..._results.waivers import waiver_of
from ..._rules.base import Constant
from ..interface import Progress
from .pinning import Pinner, Pinning, pin_twins, pressed_checks


@dataclass
class Suggestions:
    mutations: list[Json] = field(default_factory=list)
    twins: int = 0
    pinned_before: int = 0
    #: Twins that no case pins and no witness was found for, and checks that no mutation was found for.
    without_witness: list[Pinning] = field(default_factory=list)
    without_target: list[Check] = field(default_factory=list)


def suggest(evaluation: Evaluation, progress: Progress) -> Suggestions:
    suite, found = evaluation.suite, Suggestions()
    taken = {case.label.name for case in suite.cases if case.kind == "mutant"}
    by_change: dict[bytes, Json] = {}

    def add(check: Check, witness: Witness, name: str, why: str) -> None:
        mutation = by_change.get(key := canonical(witness.as_json()))
        if mutation is None:
            identifier = unused_name(f"{check.id[:24]}-{slug(name)[-30:]}".strip("-").replace("--", "-"), taken)
            by_change[key] = {"id": identifier, "why": why, **witness.as_json(), "targets": [check.id]}
            found.mutations.append(by_change[key])
        else:
            mutation["why"] += f" {why}"
            mutation["targets"] = list(dict.fromkeys([*mutation["targets"], check.id]))

    for pinning in pin_twins(evaluation, progress, thorough=True):
        if not pinning.pinned and waiver_of(pinning.finding(), evaluation.header.waivers):
            continue
        found.twins += 1
        found.pinned_before += pinning.pinned
        if pinning.witness is not None:
            # No line number: the sentence would go stale with the next edit above the clause.
            file = relative(pinning.twin.place.source.path, suite.path.parent)
            add(pinning.check, pinning.witness, pinning.twin.name, f"Pins {pinning.twin.clause} in {file}.")
        elif not pinning.pinned:
            found.without_witness.append(pinning)
    targeted = {target for mutation in found.mutations for target in mutation["targets"]}
    for check in pressed_checks(evaluation):
        if check.rule and check.id not in targeted and not suite.targets_of(check):
            if witness := Pinner(evaluation, check).witness(in_process(Constant(passes=True)), None):
                name = f"{witness.operator['op']} {witness.operator['path']}"
                add(check, witness, name, f"Pins {check.id} as a whole.")
            else:
                found.without_target.append(check)
    return found
