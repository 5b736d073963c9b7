"""`check_from`: each row of a file names the checks that it is a case for."""

from __future__ import annotations

import re
from collections.abc import Collection

from .._base.text import did_you_mean, show
from .._base.values import Json
from .._documents.source import DocumentError

_NOT_IN_AN_ID = re.compile(r"[^A-Za-z0-9_.-]+")


def checks_of_row(value: Json, own: Collection[str], others: Collection[str] | None) -> frozenset[str]:
    """Those of this suite. `others` are the checks of the suites that share the set; None when they are unknown."""
    names = value if isinstance(value, list) else [value]
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise DocumentError(f"`check_from` needs a check's id or a list of them, not {show(value)}.")
    found = set()
    for name in names:
        check = _NOT_IN_AN_ID.sub(".", name.strip())  # so that "length:words" can name a check
        if check in own:
            found.add(check)
        elif own and others is not None and check not in others:
            fix = did_you_mean(check, [*own, *others])
            raise DocumentError(f"`check_from` gives the unknown check {show(name)}. {fix}")
    return frozenset(found)
