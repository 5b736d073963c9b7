"""Looking near the known-good examples for documents on which users' Python crashes."""

from __future__ import annotations

import contextlib
import re
import tempfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..._base.answers import CheckError
from ..._base.paths import PathError, write
from ..._base.text import show
from ..._base.values import MISSING, Json, Steps, walk
from ..._findings.finding import Finding
from ..._findings.kinds import Kind
from ..._model.suite import Case, Check, LoadedSuite
from ..._rules.base import CompiledRule
from ..._search.witnesses import as_mutation, shrink
from .facts import Crash
from .probing import GaveUpError

_ODD_VALUES: list[Json] = [MISSING, None, [], {}, "", 0, -1, True, "x", 0.5, " ", [None], [{}], "é\n", 100_000]
_Edit = tuple[Steps, Json]
_SINGLE_EDITS = 1500
_COMBINATIONS = 300
_REPORTED = 5


def _crash(rule: CompiledRule, document: Json) -> str | None:
    try:
        list(rule.violations(document))
    except GaveUpError:
        return None
    except CheckError as error:
        return str(error)
    return None


def _signature(error: str) -> str:
    """The exception's class and line, without the values that differ from one input to the next."""
    return re.split("[: ]", error, maxsplit=1)[0] + "".join(re.findall(r"\([^()]*:\d+\)$", error))


def _edited(document: Json, edits: list[_Edit]) -> Json:
    for steps, value in edits:
        # A whole document of another type is not near a good one.
        if steps or type(value) is type(document):
            with contextlib.suppress(PathError):
                document = write(document, steps, value)
    return document


def find_crashes(suite: LoadedSuite, check: Check, rule: CompiledRule) -> Iterator[Finding]:
    examples = [case for case in suite.good if case.is_for(check)][:50]
    places = [[steps for steps, _ in islice(walk(case.document), 500)] for case in examples]
    found: dict[str, tuple[Case, Json, str]] = {}

    def new_crash(document: Json) -> str | None:
        error = _crash(rule, document)
        return error if error and _signature(error) not in found else None

    def try_on(case: Case, document: Json) -> None:
        if error := new_crash(document):
            found[_signature(error)] = case, document, error

    singles = (
        (case, steps, value) for value in _ODD_VALUES for case, own in _new_places(examples, places) for steps in own
    )
    for case, steps, value in islice(singles, _SINGLE_EDITS):
        try_on(case, _edited(case.document, [(steps, value)]))
    if combined := _search(examples, places, lambda document: bool(new_crash(document))):
        try_on(*combined)
    for case, document, error in islice(found.values(), _REPORTED):
        smallest = shrink(document, (), lambda each: _crash(rule, each) == error, 300)  # noqa: B023
        witness = as_mutation(case, document)
        message = f"it crashes on {show(smallest, 120)} with {error}. Make it fail such a document."
        yield Finding(Kind.CRASHES, message, check.place.position, check.id, facts=Crash(smallest, witness))


def _new_places(examples: list[Case], places: list[list[Steps]]) -> Iterator[tuple[Case, list[Steps]]]:
    seen: set[Steps] = set()
    for case, own in zip(examples, places, strict=True):
        yield case, [steps for steps in own if steps not in seen]
        seen.update(own)


def _search(examples: list[Case], places: list[list[Steps]], crashes: Any) -> tuple[Case, Json] | None:
    """Hypothesis combines edits, and shrinks the combination."""
    import random

    from hypothesis import HealthCheck, Phase, Verbosity, find, settings
    from hypothesis import strategies as st
    from hypothesis.errors import HypothesisException

    def near(at: int) -> Any:
        edits = st.lists(st.tuples(st.sampled_from(places[at]), st.sampled_from(_ODD_VALUES)), min_size=1, max_size=4)
        return edits.map(lambda chosen: (at, _edited(examples[at].document, chosen)))

    bounded = settings(
        max_examples=_COMBINATIONS,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    try:
        with _no_files():
            strategy = st.one_of([near(at) for at in range(len(examples))])
            at, document = find(strategy, lambda each: crashes(each[1]), settings=bounded, random=random.Random(0))
    except HypothesisException:  # nothing found, or a check that crashes only sometimes
        return None
    return examples[at], document


@contextlib.contextmanager
def _no_files() -> Iterator[None]:
    """Hypothesis writes .hypothesis/ even without a database."""
    from hypothesis import configuration

    previous = vars(configuration).get("__hypothesis_home_directory")
    with tempfile.TemporaryDirectory() as scratch:
        configuration.set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(previous)
