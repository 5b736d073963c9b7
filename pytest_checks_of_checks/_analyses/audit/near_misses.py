"""Values that are almost a good one, and pass. Each probe gets a spot in a known-good example."""

from __future__ import annotations

import re
from itertools import islice

from ..._base.changes import visible
from .spots import Bench, Sighting, Spot
from .texts import replaced

#: To go after a value, and mirrored before it. The second is for fields that take any word.
_JUNK = ("xx !?", " !?")
_LONGEST_TOKEN = 200
_NUMBER = re.compile(r"(?<![\w.,])[1-9][0-9]{0,8}(?!\w|[.,][0-9])")
_NUMBERS_IN_A_TEXT = 6
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_OUT_OF_RANGE = ("1000000000000", "-1000000000000")


def junk_around(bench: Bench, spot: Spot) -> Sighting | None:
    """The control has junk in place of the value's word on that side, so a mere prefix or ending is no finding."""
    text = spot.value
    if not isinstance(text, str) or text.split() != [text] or len(text) > _LONGEST_TOKEN:
        return None
    words = list(re.finditer(r"\w+", text))
    if not words:
        return None
    for side, word in (("after", words[-1]), ("before", words[0])):
        for junk in _JUNK:
            # Of the same length, so that a limit on length can't be what rejects it.
            control = _beside(replaced(word, junk.strip()[0] * len(word[0])), junk, side)
            if not bench.rejects(spot, control):
                continue
            if bench.passes(spot, value := _beside(text, junk, side)):
                seen = f"it passes {visible(text)} with junk {side} it, though it rejects {visible(control)}"
                return Sighting(value, seen)
            break
    return None


def _beside(text: str, junk: str, side: str) -> str:
    return text + junk if side == "after" else junk[::-1] + text


def longer_number(bench: Bench, spot: Spot) -> Sighting | None:
    if not isinstance(spot.value, str):
        return None
    for match in islice(_NUMBER.finditer(spot.value), _NUMBERS_IN_A_TEXT):
        number = int(match[0])
        if not bench.rejects(spot, replaced(match, str(number + 1)), replaced(match, str(number - 1))):
            continue
        for longer in (f"1{number}", f"{number}1"):
            if bench.passes(spot, value := replaced(match, longer)):
                seen = f"it passes {longer} in place of {number}, though it rejects {number - 1} and {number + 1}"
                return Sighting(value, seen)
    return None


def not_a_number(bench: Bench, spot: Spot) -> Sighting | None:
    if not isinstance(spot.value, str) or not _DECIMAL.fullmatch(spot.value):
        return None
    if not bench.passes(spot, "nan") or not bench.rejects(spot, "nax"):
        return None
    for far in _OUT_OF_RANGE:
        if bench.rejects(spot, far):
            return Sighting("nan", f'it passes "nan", though it rejects other words, and {visible(far)}')
    return None


def boolean_for_integer(bench: Bench, spot: Spot) -> Sighting | None:
    """A check that converts what it is given takes the digits as text too, and so fails the control."""
    if type(spot.value) is not int or not bench.passes(spot, True):
        return None
    if not bench.rejects(spot, str(spot.value), 1.5):
        return None
    return Sighting(True, f'it passes true for an integer, though it rejects "{spot.value}" and 1.5')


def last_line_feed(bench: Bench, spot: Spot) -> Sighting | None:
    """Python's `$` allows one. Few authors mind, so a known-bad example must show that this one does."""
    text = spot.value
    if not isinstance(text, str) or text.split() != [text]:
        return None
    if not bench.passes(spot, text + "\n") or not bench.rejects(spot, text + " ", text + "\n\n"):
        return None
    for bad in bench.known_bad(spot.field, lambda each: bool(re.search(r"\s", each))):
        if bench.passes(bad, "".join(bad.value.split())):
            seen = f"it passes a last line feed, though white space is all that is wrong with {bad.case.id}"
            return Sighting(text + "\n", seen)
    return None
