"""The rule `command`: a linter or any other program as a check."""

from __future__ import annotations

import itertools
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from .._base.answers import CheckError, Objection
from .._base.paths import read
from .._base.text import shorten
from .._base.values import MISSING, Json
from .._documents.source import Place
from .._documents.writing import json_text
from .._findings.problems import Keys
from .._usercode.processes import end_group
from .base import CompiledRule, Compiler
from .patterns import compile_pattern

_TRACEBACK = "Traceback (most recent call last):"
# A script that doesn't compile also exits with 1, and Python prints no such heading for it.
_SYNTAX_ERROR = r'\A\s*File "[^\n]*", line \d+\n(?:[^\n]*\n){0,3}(?:Syntax|Indentation|Tab)Error: '
_OUTPUT_BYTES = 1 << 20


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
        self._syntax_error = compile_pattern(_SYNTAX_ERROR, place, context)
        self.folder = place.source.path.parent
        for argument in self.argv:
            context.note_if_file(self.folder, argument)
            context.note_if_file(self.folder, argument.partition("=")[2])
        for flag, module in itertools.pairwise(self.argv):
            for ending in (".py", "/__main__.py", "/__init__.py") if flag == "-m" else ():
                context.note_if_file(self.folder, module.replace(".", "/") + ending)

    def violations(self, document: Json) -> Iterator[Objection]:
        value = read(document, self.path)
        text = value if isinstance(value, str) else json_text(None if value is MISSING else value, None)
        try:
            code, output = self._run(text.encode())
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise CheckError(f"the command {self.argv[0]} could not be run: {cause}") from None
        if code == 0:
            return
        last_line = shorten(output.rstrip("+-| \n").rpartition("\n")[2].lstrip("| "), 200) or "no output"
        if _TRACEBACK in output or self._syntax_error.search(output[:2000]):
            raise CheckError(f"the command crashed with a Python traceback (exit {code}): {last_line}")
        if code not in self.options["fail_codes"]:
            raise CheckError(f"the command's exit code {code} is not in `fail_codes`: {last_line}")
        if not self.fail_output.search(output):
            raise CheckError(f"the command exited with {code}, but its output lacks `fail_output`: {last_line}")
        yield Objection(self.path, f"exit {code}: {shorten(output, 500) or 'no output'}", value)

    def _run(self, data: bytes) -> tuple[int, str]:
        # Files in place of pipes: neither a chatty command nor a grandchild can block us.
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
            file = Path(scratch, "document" + self.options["suffix"])
            file.write_bytes(data)
            argv = [argument.replace("{file}", str(file)) for argument in self.argv]
            with file.open("rb") as document:
                process = subprocess.Popen(
                    argv,
                    cwd=self.folder,
                    stdin=document if argv == self.argv else subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            self._wait(process)
            size = output.tell()
            output.seek(0)
            shown = output.read(_OUTPUT_BYTES)
            if size > _OUTPUT_BYTES:  # a traceback comes last
                output.seek(max(_OUTPUT_BYTES, size - _OUTPUT_BYTES))
                shown += output.read()
        text = shown.decode("utf-8", "replace").replace(str(file), file.name).replace("\r\n", "\n")
        return process.returncode, text.strip()

    def _wait(self, process: subprocess.Popen[bytes]) -> None:
        waiter = threading.Thread(target=process.wait, daemon=True)  # wait(timeout) polls, which is slower
        try:
            waiter.start()
            waiter.join(min(self.options["timeout"], threading.TIMEOUT_MAX))
            if waiter.is_alive():
                raise CheckError(f"the command timed out after {self.options['timeout']} s", timed_out=True)
        finally:
            end_group(process)
