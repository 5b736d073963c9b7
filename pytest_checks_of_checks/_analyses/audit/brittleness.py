"""Good values that fail when they are written another way. Each probe gets a spot in a known-good example."""

from __future__ import annotations

import json
import math

from ..._base.values import MISSING
from .spots import Bench, Sighting, Spot
from .texts import is_prose, json_in, with_crlf, with_curly_quotes

_FENCE = "```"


def _is_known_bad(bench: Bench, spot: Spot, marks: tuple[str, ...]) -> bool:
    """Then the author rejects that form on purpose."""
    return any(bench.known_bad(spot.field, lambda text: any(mark in text for mark in marks)))


def curly_quotes(bench: Bench, spot: Spot) -> Sighting | None:
    text = spot.value
    if not isinstance(text, str) or not is_prose(text) or (value := with_curly_quotes(text)) == text:
        return None
    # With the quotes at the end, the control also shows that they aren't forbidden as such.
    if not bench.rejects(spot, value) or not bench.passes(spot, f"{text} That\u2019s \u201call\u201d."):
        return None
    return Sighting(value, f"it fails {spot.case.id} with curly quotes, though it passes them in an added sentence")


def crlf(bench: Bench, spot: Spot) -> Sighting | None:
    text = spot.value
    if not isinstance(text, str) or (value := with_crlf(text)) == text or not bench.rejects(spot, value):
        return None
    if _is_known_bad(bench, spot, ("\r",)) or not bench.passes(spot, text + "\n"):
        return None
    return Sighting(value, f"it fails {spot.case.id} with CRLF line ends, though it passes one more line feed")


def whole_number(bench: Bench, spot: Spot) -> Sighting | None:
    """Fractions on both sides pass, so no range is what rejects it."""
    if not isinstance(spot.value, float):
        return None
    for whole in (math.floor(spot.value), math.ceil(spot.value)):
        below, above = whole - 0.5, whole + 0.5
        if bench.rejects(spot, whole) and bench.passes(spot, below, above):
            return Sighting(whole, f"it fails the whole number {whole}, though it passes {below} and {above}")
    return None


def code_fence(bench: Bench, spot: Spot) -> Sighting | None:
    """Only for text that is all that the check is about, as a model's reply is. No one fences a field of a record."""
    check = bench.target.check
    assert check.rule is not None
    named = [check.subject.steps, *(steps for rule in check.rule.tree() for steps, _ in rule.paths())]
    if not isinstance(spot.value, str) or spot.steps not in named or (inner := json_in(spot.value)) is MISSING:
        return None
    value = f"{_FENCE}json\n{spot.value}\n{_FENCE}"
    if _is_known_bad(bench, spot, (_FENCE,)) or not bench.rejects(spot, value):
        return None
    if not bench.passes(spot, f"\n{json.dumps(inner, indent=1)}\n"):
        return None
    return Sighting(value, f"it fails the JSON of {spot.case.id} in a code fence, though it passes another layout")
