"""Changing a document without knowing much of the rule that reads it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from itertools import islice

from .._base.paths import PathError, read, write
from .._base.values import MISSING, Json, Steps, walk
from .._patterns.samples import samples
from .._rules.aims import Matching
from .._rules.operators import cleared
from .._rules.patterns import strings_under


def retyped(value: Json) -> Json:
    return 0 if isinstance(value, str) else "text"


def with_values(document: Json, path: Steps, values: Iterable[Json]) -> Iterator[Json]:
    for value in values:
        with contextlib.suppress(PathError):
            if path or value is not MISSING:
                yield write(document, path, value, make_parents=value is not MISSING)


def blind_changes(document: Json, path: Steps = ()) -> Iterator[Json]:
    """For code that can't say what it looks at: each value deleted, emptied, retyped and made odd."""
    if read(document, path) is MISSING:
        return
    whole, *parts = islice(walk(read(document, path), path), 200)
    for steps, value in [*parts, whole]:
        yield from with_values(document, steps, [MISSING, cleared(value), retyped(value), None])
    for steps, value in [*parts, whole]:
        if isinstance(value, dict):
            yield from with_values(document, (*steps, "extra"), ["x"])
        else:
            yield from with_values(document, steps, _odd_values(value))


def _odd_values(value: Json) -> list[Json]:
    if isinstance(value, str):
        return ["x", value + " TODO", value * 20, value.upper(), value[1:], value + " \n"]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, list):
        return [value + value[:1], [*value, ""], value[::-1]]
    return [] if value is None else [-1, 0, 10**9, 0.5]


def with_matching_text(document: Json, aim: Matching) -> Iterator[Json]:
    places = list(islice(strings_under(document, aim.path), 3))
    for text in samples(aim.pattern):
        for steps, old in places:
            yield from with_values(
                document, steps, [f"{old} {text}", text, f"{text} {old}", f"x{old}", f"{old}x", f"x {text} x"]
            )
        if not places:
            yield from with_values(document, _free_place(document, aim.path), [text, f"x {text} x"])


def _free_place(document: Json, path: Steps) -> Steps:
    container = read(document, path)
    if isinstance(container, list):
        return (*path, len(container))
    return (*path, "extra") if isinstance(container, dict) else path
