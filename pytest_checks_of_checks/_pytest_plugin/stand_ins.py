"""The class that a node of ours gives as its `obj`."""

from __future__ import annotations

import linecache
import sys
import types
from functools import cache


def class_at(line: int, doc: str | None = None) -> type:
    """VS Code takes a class's line from `inspect.getsourcelines`, so this one has a source that puts it there."""
    return type("Node", (), {"__doc__": doc, "__module__": _module_at(line), "__firstlineno__": line})


@cache
def _module_at(line: int) -> str:
    module = types.ModuleType(f"{__name__}.line_{line}")
    file = module.__file__ = f"<{module.__name__}>"
    linecache.cache[file] = (0, None, ["\n"] * (line - 1) + ["class Node: ...\n"], file)
    sys.modules[module.__name__] = module
    return module.__name__
