"""Globs that hold `{name}`, and the globs under `ignore`."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

NAME = "{name}"
# No file's name can hold it, and no glob gives it a meaning.
_MARK = "\0"


def has_wildcard(text: str) -> bool:
    return bool(set(text) & set("*?["))


def normal(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


def for_any_name(pattern: str) -> str:
    return pattern.replace(NAME, "?*")


def glob_regex(pattern: str) -> str:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.CASE | glob.FORCEUNIX
    [regex], _ = glob.translate(normal(pattern), flags=flags)
    return str(regex)


class NameReader:
    """Tells which name a file has where a pattern has `{name}`."""

    def __init__(self, pattern: str, names: Collection[str] | None = None) -> None:
        """Among `names`, the longest wins: `lint-rules-1.json` is not an example of `lint` as well."""
        choices = "[^/]+" if names is None else "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        regex = glob_regex(pattern.replace(NAME, _MARK))
        self._regex = re.compile(regex.replace(_MARK, f"(?P<name>{choices})", 1).replace(_MARK, "(?P=name)"))

    def name_in(self, file: str) -> str | None:
        match = self._regex.fullmatch(normal(file))
        return match.groupdict().get("name") if match else None


class Ignored:
    """Each entry is a file, a folder or a glob, relative to the suite."""

    def __init__(self, entries: Iterable[str], folder: Path) -> None:
        self._exact = set(map(normal, entries))
        globs = (each for each in self._exact if has_wildcard(each) and not os.path.lexists(folder / each))
        self._globs = [re.compile(glob_regex(each)) for each in globs]

    def __bool__(self) -> bool:
        return bool(self._exact)

    def __contains__(self, file: str) -> bool:
        if not self._exact:
            return False
        path = PurePosixPath(normal(file))
        names = [str(each) for each in (path, *path.parents)]
        return any(name in self._exact or any(glob.fullmatch(name) for glob in self._globs) for name in names)
