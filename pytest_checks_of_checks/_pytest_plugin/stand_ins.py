"""The class that a node of ours gives as its `obj`."""

from __future__ import annotations

import linecache
import sys
import types


def class_at(line: int, doc: str | None = None) -> type:
    """VS Code takes a class's line from `inspect.getsourcelines`, so this one has a source that puts it there."""
    return type("Node", (), {"__doc__": doc, "__module__": _module_at(line), "__firstlineno__": line})


def _module_at(line: int) -> str:
    name = f"{__name__}.line_{line}"
    file = f"<{name}>"
    if name not in sys.modules or file not in linecache.cache:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = file
        linecache.cache[file] = (0, None, ["\n"] * (line - 1) + ["class Node: ...\n"], file)
    return name
