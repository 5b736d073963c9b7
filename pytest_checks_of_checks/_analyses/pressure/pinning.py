"""Going through a suite's twins: which ones the cases pin, and a witness for each of the others."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from ..._base import limits
from ..._results.evaluation import Evaluation
from ..interface import Progress
from .code_pinner import CodePinner
from .pinner import Pinner
from .twins import Pinning, pressed_checks, twins_of


def pin_twins(evaluation: Evaluation, progress: Progress, *, thorough: bool = False) -> Iterator[Pinning]:
    """Under `oneOf`, a twin may be told by a good example that it fails. `thorough` seeks its witness too."""
    limits.make_room_for_depth()
    is_deep = evaluation.suite.is_deep
    twins = [
        (check, twin)
        for check in pressed_checks(evaluation)
        if check.rule
        for twin in twins_of(check.rule, is_deep=is_deep)
    ]
    for check, own in itertools.groupby(progress(twins, unit="twin"), key=lambda pair: pair[0]):
        kind = CodePinner if is_deep and check.runs_python else Pinner
        yield from kind(evaluation, check).pin_all((twin for _, twin in own), thorough=thorough)
