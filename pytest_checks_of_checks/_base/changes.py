"""How one document differs from another, place by place and in words."""

from __future__ import annotations

import difflib
import json
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .paths import difference, format_path, read
from .text import show
from .values import MISSING, Json, Steps, equal, shared_start, size_of

_CONTEXT = 20
_WIDTH = 80
#: Texts are compared by this much of their start, and one this alike counts as an edit of the other.
_COMPARED, _EDITED = 500, 0.5


class Difference(NamedTuple):
    steps: Steps
    before: Json
    after: Json

    def __str__(self) -> str:
        path = format_path(self.steps)
        if self.after is MISSING:
            return f"deleted {path}, which was {visible(self.before)}"
        if self.before is MISSING:
            return f"added {path}: {visible(self.after, 2 * _WIDTH)}"
        before, after = self.before, self.after
        if isinstance(before, str) and isinstance(after, str):
            same = shared_start(before, after)
            if same > _WIDTH / 2:  # else both would be cut before they differ
                before, after = ("..." + text[same - _CONTEXT :] for text in (before, after))
        return f"{path}: {visible(before)} -> {visible(after, 2 * _WIDTH)}"


def visible(value: Json, width: int = _WIDTH) -> str:
    """With the characters that a reader can't see, or can't tell from a space, as escapes."""
    return "".join(_escaped(each) if _is_hidden(each) else each for each in show(value, width))


def _is_hidden(character: str) -> bool:
    return character != " " and unicodedata.category(character) in ("Cf", "Zs")


def _escaped(character: str) -> str:
    return json.dumps(character).strip('"')


def differences_between(before: Json, after: Json, steps: Steps = ()) -> Iterator[Difference]:
    """Each deepest place that differs. A list of another length counts as one, unless an item came or went."""
    if equal(before, after):
        return
    keys: Iterable[str | int]
    if isinstance(before, dict) and isinstance(after, dict):
        keys = {**before, **after}
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        keys = range(len(before))
    else:
        inner, before, after = difference(before, after)
        yield Difference((*steps, *inner), before, after)
        return
    for key in keys:
        yield from differences_between(read(before, (key,)), read(after, (key,)), (*steps, key))


def distance(before: Json, after: Json) -> float:
    """About how many values differ."""
    return sum(map(_size_of_difference, differences_between(before, after)))


def _size_of_difference(each: Difference) -> float:
    """A text that was edited is nearer than one that was replaced, however alike those look."""
    if isinstance(each.before, str) and isinstance(each.after, str):
        before, after = each.before.casefold()[:_COMPARED], each.after.casefold()[:_COMPARED]
        likeness = difflib.SequenceMatcher(None, before, after).ratio()
        return 1 - likeness / 2 if likeness > _EDITED else 1
    return 1 + sum(size_of(value) / _WIDTH for value in (each.before, each.after) if isinstance(value, (list, dict)))
