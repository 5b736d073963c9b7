"""The analyses, with their options. Every pytest run imports this, so it imports nothing of theirs until asked."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from .interface import Analysis


class Registration(NamedTuple):
    load: Callable[[], type[Analysis]]
    #: argparse's settings for each option. pytest takes it as `--checks-NAME`, and `validate` as `--NAME`.
    options: Mapping[str, Mapping[str, Any]]
    #: The help for each ini option that names a file.
    ini_files: Mapping[str, str] = {}


def _percent(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise argparse.ArgumentTypeError(f"expected a percentage from 0 to 100, not {text!r}")
    return number


def _audit() -> type[Analysis]:
    from .audit.analysis import Audit

    return Audit


def _pressure() -> type[Analysis]:
    from .pressure.analysis import Pressure

    return Pressure


def _review() -> type[Analysis]:
    from .review.analysis import Review

    return Review


def _since() -> type[Analysis]:
    from .since.analysis import Since

    return Since


ANALYSES = (
    Registration(
        _since,
        {
            "since": {
                "metavar": "REF",
                "help": "Also report what the changes since the merge base of REF and HEAD do to each check.",
            },
        },
    ),
    Registration(
        _audit,
        {"audit": {"action": "store_true", "help": "Also look for bugs in each check, and report them as warnings."}},
    ),
    Registration(
        _pressure,
        {
            "pressure": {"action": "store_true", "help": "Also find the clauses and fields that no example pins."},
            "min-pinned": {
                "type": _percent,
                "metavar": "PERCENT",
                "help": "Apply pressure, and fail a suite that pins a smaller share of its twins.",
            },
        },
    ),
    Registration(
        _review,
        {
            "require-review": {
                "action": "store_true",
                "help": "Fail a suite that has no current, independent, accepting review.",
            },
        },
        {"checks_allowed_signers": "An SSH allowed signers file that reviews must verify against."},
    ),
)
