"""Looking near the known-good examples for documents on which users' Python crashes."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..._base.paths import PathError, write
from ..._base.text import show
from ..._base.values import MISSING, Json, Steps, walk
from ..._evaluation.runner import Failure, Runner, Trouble
from ..._findings.finding import Finding
from ..._findings.kinds import Kind
from ..._model.suite import Case, Check, LoadedSuite
from ..._search.shrinking import shrink
from ..._search.witnesses import as_mutation
from ..._usercode.alarm import NO_RETURN
from .facts import Crash

_ODD_VALUES: list[Json] = [MISSING, None, [], {}, "", 0, -1, True, "x", 0.5, " ", [None], [{}], "é\n", 100_000]
_Edit = tuple[Steps, Json]
_SINGLE_EDITS = 1500
_COMBINATIONS = 300
_REPORTED = 5


def _crash(runner: Runner, document: Json) -> Failure | None:
    failure = runner.ask(document).failure
    if failure is None or failure.trouble in (Trouble.UNTRIED, Trouble.UNUSABLE):
        return None
    return failure._replace(message=NO_RETURN) if failure.trouble is Trouble.HUNG else failure


def _edited(document: Json, edits: list[_Edit]) -> Json:
    for steps, value in edits:
        # A whole document of another type is not near a good one.
        if steps or type(value) is type(document):
            with contextlib.suppress(PathError):
                document = write(document, steps, value)
    return document


def find_crashes(suite: LoadedSuite, check: Check, runner: Runner) -> Iterator[Finding]:
    examples = [case for case in suite.good if case.is_for(check)][:50]
    places = [[steps for steps, _ in islice(walk(case.document), 500)] for case in examples]
    found: dict[tuple[Trouble, str], tuple[Case, Json, Failure]] = {}

    def new_crash(document: Json) -> Failure | None:
        error = _crash(runner, document)
        return error if error and (error.trouble, error.cause) not in found else None

    def try_on(case: Case, document: Json) -> None:
        if error := new_crash(document):
            found[error.trouble, error.cause] = case, document, error

    singles = (
        (case, steps, value) for value in _ODD_VALUES for case, own in _new_places(examples, places) for steps in own
    )
    for case, steps, value in islice(singles, _SINGLE_EDITS):
        try_on(case, _edited(case.document, [(steps, value)]))
    if combined := _search(examples, places, lambda document: bool(new_crash(document))):
        try_on(*combined)
    for case, document, error in islice(found.values(), _REPORTED):
        smallest = shrink(document, (), lambda each: _crash(runner, each) == error, 300)  # noqa: B023
        witness = as_mutation(case, document)
        message = f"it crashes on {show(smallest, 120)} with {error.message}. Make it fail such a document."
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
