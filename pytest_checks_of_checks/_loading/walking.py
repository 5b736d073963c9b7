"""Walking a project's folders, past environments, caches and links that lead in a circle."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

_NEVER_SEARCHED = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", "__pycache__", "node_modules", "site-packages"}
    | {".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)


def walk_files(
    folder: Path,
    on_unreadable: Callable[[OSError], object],
    skip: Callable[[Path], bool],
    is_wanted: Callable[[str], bool],
) -> Iterator[Path]:
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=on_unreadable, followlinks=True):
        real = os.path.realpath(parent)
        is_environment = "pyvenv.cfg" in names or "conda-meta" in folders
        if real in seen or (is_environment and parent != str(folder)):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(
            name
            for name in folders
            if name not in _NEVER_SEARCHED and not skip(Path(parent, name)) and not _is_shortcut(parent, name, folder)
        )
        for name in sorted(filter(is_wanted, names)):
            if not skip(Path(parent, name)) and not name.startswith(("._", ".#")):  # Finder's and Emacs's litter
                yield Path(parent, name)


def _is_shortcut(parent: str, name: str, top: Path) -> bool:
    """A link to a place that the walk reaches by its real name, or that holds the walk."""
    if not os.path.islink(os.path.join(parent, name)):
        return False
    target, real_top = Path(parent, name).resolve(), top.resolve()
    return target.is_relative_to(real_top) or real_top.is_relative_to(target)
