"""Running a user's command, and telling its crash from its verdict."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

from .._base.answers import CheckError
from .._base.values import Json, walk
from .processes import ends_within

_OUTPUT_BYTES = 1 << 20
_TRACEBACK = "Traceback (most recent call last):"
_FRAME = re.compile(r'(?m)^[ |]*  (File "[^"\n]*", line \d+), in ')
# A script that doesn't compile also exits with 1, and Python prints no heading for it.
_SYNTAX_ERROR = re.compile(r'\s*(File "[^"\n]*", line \d+)\n(?:[^\n]*\n){0,3}(?:Syntax|Indentation|Tab)Error: ')


class Finished(NamedTuple):
    code: int
    output: str


def run_command(argv: Sequence[str], folder: Path, stdin: Path | None, seconds: float) -> Finished:
    # Files in place of pipes: neither a chatty command nor a grandchild can block us.
    with tempfile.TemporaryFile() as output, open(stdin or os.devnull, "rb") as source:
        process = subprocess.Popen(
            [_program(argv[0], folder), *argv[1:]],
            cwd=folder,
            stdin=source,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        if not ends_within(process, seconds):
            raise CheckError(f"the command timed out after {seconds} s", timed_out=True)
        return Finished(process.returncode, _start_and_end(output).decode("utf-8", "replace").replace("\r\n", "\n"))


def _program(name: str, folder: Path) -> str:
    """Windows by itself finds neither `npx.cmd` for `npx`, nor a path from the command's own folder."""
    if sys.platform == "win32":
        return shutil.which(str(folder / name) if os.path.dirname(name) else name) or name
    return name


def _start_and_end(output: IO[bytes]) -> bytes:
    size = output.seek(0, os.SEEK_END)
    output.seek(0)
    start = output.read(_OUTPUT_BYTES)
    output.seek(max(_OUTPUT_BYTES, size - _OUTPUT_BYTES))  # a traceback comes last
    return start + output.read()


def shows_crash(output: str, document: Json) -> bool:
    """Whether the output holds a Python traceback that isn't quoted from the document."""
    syntax_error = _SYNTAX_ERROR.match(output)
    if not syntax_error and _TRACEBACK not in output:
        return False
    own_text = "\n".join(_texts(document))
    if syntax_error and syntax_error[1] not in own_text:
        return True
    if _TRACEBACK in output and _TRACEBACK not in own_text:
        return True
    return any(frame not in own_text for frame in set(_FRAME.findall(output)))


def _texts(document: Json) -> list[str]:
    texts = []
    for _, value in walk(document):
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, dict):
            texts.extend(value)
    return texts
