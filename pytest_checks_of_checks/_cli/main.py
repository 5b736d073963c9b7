"""The command line's front door."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn, TextIO

from .._base.text import printable
from .._loading.baseline import BaselineError
from .._loading.settings import SettingsError
from .._run.refusals import Refusal
from . import audit, baseline, diff, draft, init, judge, review, suggest, sweep, validate
from .console import BAD_INPUT, Console, complain

_EXIT_CODES = "exit codes: 0 fine; 1 checks or verdicts failed; 2 bad input or usage, or a refusal"
_INTERRUPTED = 130


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *rest: object, **more: object) -> None:
        import importlib.metadata

        print(f"checks-of-checks {importlib.metadata.version('pytest-checks-of-checks')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="checks-of-checks",
        description="Prove that your checks accept good work and catch bad work, then put them to use.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", title="commands")
    for module in (init, validate, audit, sweep, suggest, diff, baseline, draft, judge, review):
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(
            module.__name__.rpartition(".")[2],
            help=summary,
            description=module.__doc__,
            epilog=_EXIT_CODES,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _run(arguments: argparse.Namespace, output: TextIO) -> int:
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


def main(argv: Sequence[str]) -> int:
    return _run(_parser().parse_args(argv), sys.stdout)


def console() -> NoReturn:
    arguments = _parser().parse_args()
    # Move our output aside, so that not even a check's child process can write into it.
    encoding = sys.stdout.encoding if isinstance(sys.stdout, io.TextIOWrapper) else "utf-8"
    code = BAD_INPUT
    # Closing tries once more to write what a full disk or a closed pipe has refused, and `_run` has dealt with that.
    with contextlib.suppress(OSError), open(os.dup(1), "w", encoding=encoding, errors="backslashreplace") as output:
        os.dup2(2, 1)
        code = _run(arguments, output)
    sys.exit(code)
