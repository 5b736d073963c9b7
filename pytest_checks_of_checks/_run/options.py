"""The options that pytest takes as `--checks-NAME`, and `checks-of-checks validate` as `--NAME`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._analyses.registry import ANALYSES

SHARED_OPTIONS: dict[str, Mapping[str, Any]] = {
    "report": {
        "action": "append",
        "metavar": "PATH",
        "help": "Write a .json, .html, .md or .sarif report. May be repeated.",
    },
    "no-baseline": {"action": "store_true", "help": "Let the baseline excuse nothing."},
    "fail-on": {
        "choices": ("error", "warning"),
        "help": "The least severe finding that fails a suite (default: error).",
    },
    "pack-only": {
        "action": "store_true",
        "help": "Hold files to the pack's templates, and run no code that a suite names.",
    },
    **{name: settings for analysis in ANALYSES for name, settings in analysis.options.items()},
}
INI_FILES = {name: text for analysis in ANALYSES for name, text in analysis.ini_files.items()}
