"""What `validate` makes of the files that it is given: a file that a suite reads stands for that suite."""

from __future__ import annotations

import os
from pathlib import Path

from .._loading.readers import Readers, is_plainly_ours
from .._loading.selection import Selection, SelectionError
from .._loading.settings import Settings
from .._loading.workspace import Workspace
from .console import shown
from .selecting import add_given, new_selection, select, unwalked_by


def select_with_readers(given: list[Path], settings: Settings, *, pack_only: bool, changed: bool) -> Selection:
    """With `changed`, no file is taken for a suite of its own, and one that no suite reads is passed over."""
    files = [path for path in given if os.path.isfile(path) and (changed or not is_plainly_ours(path))]
    if not files:
        return select(given, settings, pack_only=pack_only)
    others = sorted(set(given) - set(files))
    checks_paths = settings.paths("checks_paths")
    # Only its folder is named, since a file that is named is read as a suite or a set if it possibly can be.
    named = [*others, *{file.parent for file in files}, *filter(os.path.isfile, checks_paths)]
    selection = new_selection(named, pack_only=pack_only)
    project = Selection(selection.workspace)
    project.add_project(checks_paths, unwalked_by(settings))
    readers = Readers(project, files)
    unread = [file for file in readers.unread if file not in project.entries]
    if unread and not changed:
        if all(map(_may_be_ours, unread)):
            return _with_own_files(given, unread, readers, settings, pack_only)
        if not readers.broken:
            file = next(each for each in unread if not _may_be_ours(each))
            raise SelectionError(f"{shown(file)} is neither a suite nor an example set, and no suite reads it.")
    add_given(selection, [*others, *(file for file in readers.unread if file in project.entries)], settings)
    for suite in readers.suites:
        selection.add_suite(suite)
    return selection


def _may_be_ours(file: Path) -> bool:
    return Workspace([file], Path.cwd()).entry(file) is not None


def _with_own_files(
    given: list[Path], own: list[Path], readers: Readers, settings: Settings, pack_only: bool
) -> Selection:
    """`own` are suites or sets with names of their own and faults that hide what they are."""
    kept = [path for path in given if path in own or path not in readers.files]
    return select([*kept, *(suite.id.address for suite in readers.sure)], settings, pack_only=pack_only)
