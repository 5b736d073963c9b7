"""Which files are suites and example sets, and which project they are in."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .._base.paths import read
from .._base.text import nearest
from .._base.values import Json, is_empty
from .._documents.encoding import decode, read_bytes
from .._documents.reading import FORMATS
from .._documents.source import DocumentError, Place, Source
from .._rules.context import Files
from .settings import read_settings

FileKind = Literal["suite", "set"]

CHECK_KEYS = ("checks", "check_suite")
EXAMPLE_KEYS = ("known_good", "known_bad", "mutations")
_OWN_KEYS = (*CHECK_KEYS, *EXAMPLE_KEYS, "target_template_ref", "waivers", "review_max_age_days")
_NAME = re.compile(
    r"(.*?)(?:(\.checks|check[-_]suite)|\.examples|example[-_]set)\.(?:json|ya?ml|toml)", re.IGNORECASE | re.DOTALL
)
_NEVER_SEARCHED = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", "__pycache__", "node_modules", "site-packages"}
    | {".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)


@dataclass(frozen=True, eq=False)
class Entry:
    """A file of ours. `place` is its suite or set, if there is one to read; `error` is what reading it met."""

    path: Path
    kind: FileKind
    stem: str
    place: Place | None = None
    error: DocumentError | None = None

    @property
    def value(self) -> dict[str, Json]:
        return read(self.place.source.value, self.place.steps) if self.place else {}

    @property
    def ref(self) -> str:
        ref = self.value.get("target_template_ref")
        ref = ref.get("$pin") if isinstance(ref, dict) else ref
        return ref if isinstance(ref, str) and ref else self.stem


def kind_by_name(path: Path) -> FileKind | None:
    match = _NAME.fullmatch(path.name)
    return None if match is None else "suite" if match[2] else "set"


def stem_of(path: Path) -> str:
    match = _NAME.fullmatch(path.name)
    return (match[1] if match else path.stem).rstrip("-_.") or path.parent.name


def recognise(path: Path, files: Files, *, named: bool) -> Entry | None:
    """None for another tool's file. `named` says that the user asked for this very file."""
    by_name, stem = kind_by_name(path), stem_of(path)
    error = None
    try:
        source = files.read(path)[0]
    except DocumentError as caught:
        error, source = caught, Source(path, *caught.recovered or ())
    if error is None and is_empty(source.value):
        error = DocumentError("the file is empty.", 1)
    if isinstance(source.value, list) and any(_is_our_entry(each) for each in source.value):
        error = DocumentError('this list needs a key above it, such as "checks", "known_bad" or "mutations".', 1)
    if not isinstance(source.value, dict) or not source.value:
        is_meant = by_name is not None or path.suffix.lower() in FORMATS or _starts_like_ours(path)
        return Entry(path, by_name or "suite", stem, error=error) if error and is_meant else None
    if named and (example := _worked_example(Place(source))):
        return Entry(path, "suite", stem, example, error)
    keys = {nearest(key, _OWN_KEYS, cutoff=0.8) for key in list(source.value)[:200]} - {None}
    if not keys and not source.value.keys() & {*_OWN_KEYS, "expected", "plugins", "generated"}:
        return None
    holds_checks = bool(keys & set(CHECK_KEYS))
    return Entry(path, "suite" if named and holds_checks else by_name or "set", stem, Place(source), error)


def _is_our_entry(value: Json) -> bool:
    return (
        isinstance(value, dict)
        and "id" in value
        and bool(value.keys() & {"rule", "rubric_item", "targets", "provenance"})
    )


def _starts_like_ours(path: Path) -> bool:
    """For a file that doesn't parse, and whose name says nothing."""
    try:
        lines = [
            line for line in decode(read_bytes(path))[:5000].splitlines() if not line.lstrip().startswith(("#", "//"))
        ]
    except DocumentError:
        return False
    return (
        re.match(rf"[\s{{\[\"]*({'|'.join([*_OWN_KEYS, 'author', '[$]schema'])})[\s\"]*[:=\]]", "\n".join(lines))
        is not None
    )


def _worked_example(pack: Place) -> Place | None:
    nouns = pack.source.value.get("nouns")
    for index, noun in enumerate(nouns if isinstance(nouns, list) else ()):
        if read(noun, ("role",)) == "worked_example" and isinstance(noun.get("value"), dict):
            return pack / "nouns" / index / "value"
    return None


def project_of(folder: Path, fallbacks: Sequence[Path]) -> Path:
    """Where nothing marks a project, the first of `fallbacks` that holds the folder, or the folder."""
    above = [folder, *folder.parents]
    for marks in (_has_git, _has_configuration):
        for candidate in above:
            if marks(candidate):
                return candidate
    return next((each for each in fallbacks if folder.is_relative_to(each)), folder)


def _has_git(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def _has_configuration(folder: Path) -> bool:
    return os.path.isfile(folder / "pyproject.toml") or read_settings(folder) is not None


def find_files(folder: Path, skip: Callable[[Path], bool] = lambda path: False) -> Iterator[Path]:
    """The files under a folder that have a suite's or a set's name, in a fixed order."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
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
        for name in sorted(filter(_NAME.fullmatch, names)):
            if not skip(Path(parent, name)) and not name.startswith(("._", ".#")):  # Finder's and Emacs's litter
                yield Path(parent, name)


def _is_shortcut(parent: str, name: str, top: Path) -> bool:
    """A link to a place that the walk reaches by its real name, or that holds the walk."""
    if not os.path.islink(os.path.join(parent, name)):
        return False
    target, real_top = Path(parent, name).resolve(), top.resolve()
    return target.is_relative_to(real_top) or real_top.is_relative_to(target)
