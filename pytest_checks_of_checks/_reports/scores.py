"""What the reports say about a scored check's threshold."""

from __future__ import annotations

import math

from .._results.scores import Scores, Thresholds
from .._results.suite_result import SuiteResult
from .._rules.threshold import exactly


def threshold_lines(suite: SuiteResult) -> list[str]:
    return [f"{check.id}: {threshold_sentence(check.result.scores)}" for check in suite.checks if check.result.scores]


def threshold_sentence(scores: Scores) -> str:
    apart, tolerable = scores.separating, scores.within_tolerance
    parts = [f"the threshold is {exactly(scores.threshold.number)}"]
    if apart.exist:
        parts.append(f"{_range(apart, scores)} separates the examples")
    else:
        edges = (("good", apart.good.case), ("bad", apart.bad.case))
        overlap = ", ".join(f"{kind} {case} scores {exactly(scores.by_case[case])}" for kind, case in edges if case)
        parts.append(f"none separates the examples ({overlap})")
    if tolerable and tolerable != apart:
        parts.append(f"{_range(tolerable, scores) if tolerable.exist else 'none'} is within tolerance")
    return "; ".join(parts)


def _range(thresholds: Thresholds, scores: Scores) -> str:
    good, bad = thresholds.good.score, thresholds.bad.score
    ends = [("above", bad), ("at most", good)]
    if not scores.threshold.higher_is_better:
        ends = [("at least", good), ("below", bad)]
    bounds = " and ".join(f"{word} {exactly(score)}" for word, score in ends if math.isfinite(score))
    return f"any that is {bounds}" if bounds else "any"
