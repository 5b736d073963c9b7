"""Known-bad texts that pass when they are written another way. Each probe gets a spot in a known-bad example."""

from __future__ import annotations

import re
from itertools import islice

from .spots import Bench, Sighting, Spot
from .texts import is_prose, replaced, with_crlf, with_curly_quotes

_HARMLESS = "Here are some plain words."
_HARMLESS_CASES = (_HARMLESS, _HARMLESS.upper(), _HARMLESS.lower())
_CONTROL = "though that text is what makes it fail"
_WORDS_IN_A_TEXT = 40


def _is_forbidden(bench: Bench, spot: Spot) -> bool:
    """Whether the example fails for something that this text holds, and not for a form that the text lacks."""
    if not isinstance(spot.value, str) or not spot.value.strip():
        return False
    return bench.passes(spot, _HARMLESS) and bench.rejects(spot, f"{_HARMLESS}\n{spot.value}")


def _is_forbidden_prose(bench: Bench, spot: Spot) -> bool:
    return isinstance(spot.value, str) and is_prose(spot.value) and _is_forbidden(bench, spot)


def _words(text: str) -> list[re.Match[str]]:
    return list(islice(re.finditer(r"[^\W\d_]{2,}", text), _WORDS_IN_A_TEXT))


def other_case(bench: Bench, spot: Spot) -> Sighting | None:
    """A check that is about letter case rejects the harmless text in one of them."""
    if not _is_forbidden_prose(bench, spot) or not bench.passes(spot, *_HARMLESS_CASES):
        return None
    text = spot.value
    if not bench.passes(spot, text.upper()) and not bench.passes(spot, text.lower()):
        return None
    in_one_word = [replaced(word, change(word[0])) for change in (str.capitalize, str.lower) for word in _words(text)]
    for value in (*in_one_word, text.upper(), text.lower()):
        if bench.passes(spot, value):
            return Sighting(value, f"it passes {spot.case.id} in another letter case, {_CONTROL}")
    return None


def curly_quotes(bench: Bench, spot: Spot) -> Sighting | None:
    if not _is_forbidden_prose(bench, spot) or not bench.passes(spot, value := with_curly_quotes(spot.value)):
        return None
    return Sighting(value, f"it passes {spot.case.id} with curly quotes, {_CONTROL}")


def crlf(bench: Bench, spot: Spot) -> Sighting | None:
    if not _is_forbidden(bench, spot) or not bench.passes(spot, value := with_crlf(spot.value)):
        return None
    return Sighting(value, f"it passes {spot.case.id} with CRLF line ends, {_CONTROL}")


def zero_width(bench: Bench, spot: Spot) -> Sighting | None:
    """Nearly any list of words can be evaded so. It is a finding where the check sees through other disguises."""
    if not _is_forbidden_prose(bench, spot):
        return None
    text = spot.value
    if not bench.rejects(spot, text.upper(), text.lower(), text.replace(" ", "  ")):
        return None
    for word in _words(text):
        if bench.passes(spot, value := replaced(word, f"{word[0][0]}\u200b{word[0][1:]}")):
            control = "though it still fails in any letter case and with more spaces"
            return Sighting(value, f"it passes {spot.case.id} with a zero-width space, {control}")
    return None


def blank_for_empty(bench: Bench, spot: Spot) -> Sighting | None:
    """Only where the author has said that the empty text is bad."""
    if spot.value != "" or not bench.passes(spot, "   "):
        return None
    return Sighting("   ", f"it passes {spot.case.id} with only spaces, though the empty text is what makes it fail")
