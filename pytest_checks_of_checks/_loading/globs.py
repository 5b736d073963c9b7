"""The files that a suite's glob matches."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Iterator
from pathlib import Path


def match_files(folder: Path, pattern: str) -> list[str]:
    """Unlike `glob`, this has `*` match a leading dot."""
    if os.path.isfile(folder / pattern):
        return [pattern]
    matches = ["/" if pattern.startswith("/") else ""]
    parts = [part for part in pattern.replace("\\", "/").split("/") if part]
    for part in [*parts, "*"] if parts[-1:] == ["**"] else parts:
        matches = [found for prefix in matches for found in _expand(folder, prefix, part)]
    names = (match.rstrip("/") for match in matches)
    return sorted({name for name in names if _is_file(folder / name) and not _is_litter(name)})


def _is_litter(name: str) -> bool:
    base = name.rpartition("/")[2]
    return base in (".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep") or base.startswith("._")


def _expand(folder: Path, prefix: str, part: str) -> list[str]:
    here = folder / prefix
    if not os.path.isdir(here):
        return []
    if part == "**":
        below = (Path(parent).relative_to(here).parts for parent in _folders(here))
        return [prefix + "".join(f"{name}/" for name in names) for names in below]
    if not set(part) & set("*?["):
        return [f"{prefix}{part}/"]
    return [f"{prefix}{name}/" for name in os.listdir(here) if fnmatch.fnmatchcase(name, part)]


def _is_file(path: Path) -> bool:
    """A broken link counts, so that reading it gives an error."""
    return os.path.lexists(path) and not os.path.isdir(path)


def _folders(top: Path) -> Iterator[str]:
    seen = set()
    for parent, folders, _ in os.walk(top, followlinks=True):
        folders.sort(key=lambda name: (os.path.islink(os.path.join(parent, name)), name))
        if os.path.realpath(parent) in seen:
            folders.clear()
        else:
            seen.add(os.path.realpath(parent))
            yield parent
