"""Running the chosen command, and turning what stops it into an exit code."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import sys
from typing import TextIO

from .._base.text import printable
from .._loading.baseline import BaselineError
from .._loading.settings import SettingsError
from .._run.refusals import Refusal
from .console import BAD_INPUT, Console, complain

_INTERRUPTED = 130


def run_command(arguments: argparse.Namespace, output: TextIO) -> int:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            code = int(arguments.run(arguments, Console(output)))
        output.flush()
        return code
    except (Refusal, SettingsError, BaselineError) as refusal:
        complain(f"checks-of-checks: {refusal}")
    except BrokenPipeError:  # the reader has gone, as `head` does; the result is unknown, so it isn't 0
        pass
    except OSError as error:
        complain(printable(f"checks-of-checks: {error.filename or 'a file'}: {error.strerror or error}"))
    except KeyboardInterrupt:
        complain("checks-of-checks: interrupted")
        return _INTERRUPTED
    return BAD_INPUT


def run_with_own_output(arguments: argparse.Namespace) -> int:
    # Move our output aside, so that not even a check's child process can write into it.
    encoding = sys.stdout.encoding if isinstance(sys.stdout, io.TextIOWrapper) else "utf-8"
    code = BAD_INPUT
    # Closing tries once more to write what a full disk or a closed pipe has refused, which is dealt with.
    with contextlib.suppress(OSError), open(os.dup(1), "w", encoding=encoding, errors="backslashreplace") as output:
        os.dup2(2, 1)
        code = run_command(arguments, output)
    return code
