"""Making a document that we made up smaller."""

from __future__ import annotations

from collections.abc import Callable

from .._base.paths import read, write
from .._base.values import MISSING, Json, Steps, members


def shrink(document: Json, steps: Steps, still: Callable[[Json], bool], tries: int) -> Json:
    """The document without as much under `steps` as can go while `still` holds."""
    pending = [steps]
    for here in pending:
        for key, _ in reversed(members(read(document, here))):
            tries -= 1
            if tries < 0:
                return document
            if still(smaller := write(document, (*here, key), MISSING)):
                document = smaller
        pending += [(*here, key) for key, item in members(read(document, here)) if isinstance(item, (dict, list))]
    return document
