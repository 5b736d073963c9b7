"""Prove that a check accepts good work and catches bad work, before anyone trusts it.

The names in `__all__` are the whole public interface. They load on first use, so that a pytest run
without `--checks-of-checks` imports nothing more.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._api.library import AdvisoryWarning, InvalidSuite, Refusal, Suite, Validation, Violation, load_suite
    from ._rules.extension import Operator, Rule, hookimpl

__all__ = [
    "AdvisoryWarning",
    "InvalidSuite",
    "Operator",
    "Refusal",
    "Rule",
    "Suite",
    "Validation",
    "Violation",
    "hookimpl",
    "load_suite",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "._rules.extension" if name in ("Operator", "Rule", "hookimpl") else "._api.library"
    return getattr(importlib.import_module(module, __name__), name)
