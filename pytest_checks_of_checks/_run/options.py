"""The options that pytest takes as `--checks-NAME`, and `checks-of-checks validate` as `--NAME`."""

from __future__ import annotations

import argparse
from typing import Any


def percent(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise argparse.ArgumentTypeError(f"expected a percentage from 0 to 100, not {text!r}")
    return number


SHARED_OPTIONS: dict[str, dict[str, Any]] = {
    "report": {"action": "append", "metavar": "PATH", "help": "Write a .json, .html or .md report. May be repeated."},
    "fail-on": {
        "choices": ("error", "warning"),
        "help": "The least severe finding that fails a suite (default: error).",
    },
    "pack-only": {
        "action": "store_true",
        "help": "Hold files to the pack's templates, and run no code that a suite names.",
    },
    "pressure": {"action": "store_true", "help": "Also find the clauses and fields that no example pins."},
    "min-pinned": {
        "type": percent,
        "metavar": "PERCENT",
        "help": "Apply pressure, and fail a suite that pins a smaller share of its twins.",
    },
    "require-review": {
        "action": "store_true",
        "help": "Fail a suite that has no current, independent, accepting review.",
    },
}
