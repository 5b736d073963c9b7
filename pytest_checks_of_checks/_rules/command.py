"""The rule `command`: a linter or any other program as a check."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from .._base.answers import CheckError, Objection
from .._base.paths import read
from .._base.text import shorten
from .._base.values import MISSING, Json
from .._documents.reading import FORMATS
from .._documents.source import Place, relative
from .._findings.problems import Keys
from .._usercode.originals import file_of
from .base import CompiledRule, Compiler
from .patterns import compile_pattern

if TYPE_CHECKING:
    from .._usercode.commands import Finished

_FILE, _OWN_PATH = "{file}", "{checks:path}"
_PLACEHOLDER = re.compile(f"{re.escape(_FILE)}|{re.escape(_OWN_PATH)}")
_YAML_SUFFIXES = (".yaml", ".yml")


class Command(CompiledRule):
    name = "command"
    keys: ClassVar[Keys] = {
        "path": str,
        "argv": list,
        "fail_codes": list,
        "fail_output": str,
        "suffix": str,
        "timeout": float,
        "in_place": bool,
    }
    defaults: ClassVar[Mapping[str, Json]] = {
        "path": "$",
        "fail_codes": [1],
        "fail_output": "",
        "suffix": "",
        "timeout": 30,
        "in_place": False,
    }
    runs_user_code = True

    def __init__(self, options: Mapping[str, Json], place: Place, context: Compiler) -> None:
        super().__init__(options, place, context)
        problems = context.problems
        problems.filled(options["argv"], place / "argv")
        problems.filled(options["fail_codes"], place / "fail_codes")
        for index, code in enumerate(options["fail_codes"]):
            if problems.is_kind(code, place / "fail_codes" / index, int):
                problems.at_least(code, place / "fail_codes" / index, 1)
        problems.at_least(options["timeout"], place / "timeout", 0.001)
        if set(options["suffix"]) & set("/\\\0"):
            problems.add(place / "suffix", 'a suffix is the end of a file\'s name, such as ".md".')
        self.argv = problems.strings(options["argv"], place / "argv")
        self.fail_output = compile_pattern(options["fail_output"], place / "fail_output", context)
        self.folder = place.source.path.parent
        self._project = context.project
        self._placeholders = {name for argument in self.argv for name in _PLACEHOLDER.findall(argument)}
        if options["in_place"] and _FILE not in self._placeholders:
            problems.add(place / "in_place", "this needs {file} in `argv`. Add that, or remove this.")
        self._note_scripts(context)

    def _note_scripts(self, context: Compiler) -> None:
        for argument in self.argv:
            context.note_if_file(self.folder, argument)
            context.note_if_file(self.folder, argument.partition("=")[2])
        modules = [module for flag, module in itertools.pairwise(self.argv) if flag == "-m"]
        for module, ending in itertools.product(modules, (".py", "/__main__.py", "/__init__.py")):
            context.note_if_file(self.folder, module.replace(".", "/") + ending)

    def violations(self, document: Json) -> Iterator[Objection]:
        value = read(document, self.path)
        original = file_of(value)
        try:
            own_bytes = original.read_bytes() if original and self.takes_as_it_is(original) else None
            code, output = self._run(value, original, own_bytes)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise CheckError(f"the command {self.argv[0]} could not be run: {cause}") from None
        if code == 0:
            return
        last_line = shorten(output.rstrip("+-| \n").rpartition("\n")[2].lstrip("| "), 200) or "no output"
        from .._usercode.commands import shows_crash

        if shows_crash(output, [value, (own_bytes or b"").decode("utf-8", "replace")]):
            raise CheckError(f"the command crashed with a Python traceback (exit {code}): {last_line}")
        if code not in self.options["fail_codes"]:
            raise CheckError(f"the command's exit code {code} is not in `fail_codes`: {last_line}")
        if not self.fail_output.search(output):
            raise CheckError(f"the command exited with {code}, but its output lacks `fail_output`: {last_line}")
        yield Objection(self.path, f"exit {code}: {shorten(output, 500) or 'no output'}", value)

    def takes_as_it_is(self, file: Path) -> bool:
        """Whether the command wants this file's own bytes. One that names no format expects JSON for data."""
        suffix = self.options["suffix"].lower()
        if suffix:
            return file.name.lower().endswith(_YAML_SUFFIXES if suffix in _YAML_SUFFIXES else suffix)
        if self.options["in_place"] or _OWN_PATH in self._placeholders:
            return True
        return _FILE in self._placeholders and file.suffix.lower() not in FORMATS

    def _run(self, value: Json, original: Path | None, own_bytes: bytes | None) -> Finished:
        from .._usercode.commands import Finished, run_command
        from .._usercode.mirrors import mirrored_copy
        from .._usercode.processes import scratch_folder

        stand_in = self.folder / f"document{self.options['suffix']}"
        own_path = original or stand_in  # absolute, or ruff would miss the configuration above the suite's folder
        if original and own_bytes is not None:
            file, data = original, own_bytes
        else:
            file, data = stand_in, _as_bytes(value)
        with scratch_folder() as scratch:
            stdin, handed = None, self._from_folder(file)
            if _FILE not in self._placeholders:
                stdin = scratch / "input"
                stdin.write_bytes(data)
            elif not (self.options["in_place"] and file is original):
                handed = str(mirrored_copy(file, data, scratch, self._project))
            values = {_FILE: handed, _OWN_PATH: str(own_path)}
            argv = [_PLACEHOLDER.sub(lambda name: values[name[0]], argument) for argument in self.argv]
            code, output = run_command(argv, self.folder, stdin, self.options["timeout"])
        # These paths differ from run to run, or from machine to machine, and reports must not.
        output = output.replace(handed, self._from_folder(file))
        if _OWN_PATH in self._placeholders:
            output = output.replace(str(own_path), self._from_folder(own_path))
        return Finished(code, output.replace(str(scratch), "").strip())

    def _from_folder(self, file: Path) -> str:
        name = relative(file, self.folder)
        return os.path.join(os.curdir, name) if name.startswith("-") else name  # never read as an option


def _as_bytes(value: Json) -> bytes:
    if isinstance(value, str):
        return value.encode()
    from .._documents.writing import json_text

    return json_text(None if value is MISSING else value, None).encode()
