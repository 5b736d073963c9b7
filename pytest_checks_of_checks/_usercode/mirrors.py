"""A copy of a file in surroundings like the original's, outside the user's tree.

Linters look for configuration in the folders above a file, and match its path against patterns there.
So each of those folders is made again under a scratch folder, and filled with links to the real entries.
"""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

#: Linking all of a large folder of examples, once for each of them, would take quadratic time.
_CROWDED = 200


def mirrored_copy(file: Path, data: bytes, scratch: Path, project: Path) -> Path:
    """Write the data at the file's place in a mirror under `scratch`. The file itself need not exist."""
    copy = scratch / file.relative_to(file.anchor)
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(data)
    for real, mirrored in zip([file, *file.parents[:-1]], [copy, *copy.parents], strict=False):
        for entry in _surroundings(real.parent, file.suffix, project):
            if entry.name != real.name:
                _link(entry, mirrored.parent / entry.name)
    return copy


def _surroundings(folder: Path, suffix: str, project: Path) -> list[os.DirEntry[str]]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return []  # a folder above the project may be closed to us
    if len(entries) > _CROWDED:
        entries = [entry for entry in entries if _may_be_configuration(entry.name, suffix)]
    if folder.is_relative_to(project):
        return [entry for entry in entries if not _is_cache(entry)]
    return [entry for entry in entries if os.path.isfile(entry)]


def _may_be_configuration(name: str, suffix: str) -> bool:
    return name.startswith((".", "_")) or os.path.splitext(name)[1] not in ("", suffix)


def _is_cache(entry: os.DirEntry[str]) -> bool:
    """Through a link, a linter would fill the user's cache with entries for files that are gone."""
    return entry.name == "__pycache__" or os.path.exists(os.path.join(entry, "CACHEDIR.TAG"))


def _link(entry: os.DirEntry[str], link: Path) -> None:
    try:
        os.symlink(entry.path, link, target_is_directory=entry.is_dir())
    except FileExistsError:
        return  # the copy itself, where names ignore letter case
    except OSError:  # Windows allows links only in developer mode
        with contextlib.suppress(OSError):
            shutil.copyfile(entry.path, link)
