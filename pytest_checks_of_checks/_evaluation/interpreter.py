"""The fresh interpreter that gives users' Python its second pass, as seen from this process."""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from .._base import limits
from .._base.paths import read
from .._base.values import Steps
from .._model.suite import Check, LoadedSuite
from .._usercode.processes import end_group
from .passes import Pass

_LEAST_WAIT = 10.0
_START_WAIT = 30.0
_OPT_OUT = "If it can't run in a fresh interpreter, set `repeat: same-process` on the check"
_MAIN = (
    "import sys; sys.path[0] = sys.argv[3]; "
    f"from {__package__}.interpreter_main import main; main(int(sys.argv[1]), int(sys.argv[2]))"
)


class _LostError(Exception):
    """The interpreter died or hung."""


def receive_all(channel: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """Puts None once the other side is gone."""
    with channel, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(channel))
    inbox.put(None)


class _Process:
    def __init__(self) -> None:
        their_input, requests = os.pipe()
        replies, their_output = os.pipe()
        ends = [their_input, their_output]
        inherit: dict[str, Any] = {"pass_fds": ends}
        if sys.platform == "win32":
            import msvcrt

            ends = [msvcrt.get_osfhandle(end) for end in ends]
            for end in ends:
                os.set_handle_inheritable(end, True)
            inherit = {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": ends})}
        seed = "2" if os.environ.get("PYTHONHASHSEED", "").lstrip("0") == "1" else "1"
        self.process = subprocess.Popen(
            [
                sys.executable,
                *["-O"] * sys.flags.optimize,
                "-c",
                _MAIN,
                *map(str, ends),
                str(Path(__file__).parents[2]),
            ],
            env={**os.environ, "PYTHONHASHSEED": seed, "PYTHONSAFEPATH": ""},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            **inherit,
        )
        os.close(their_input)
        os.close(their_output)
        self._requests = os.fdopen(requests, "wb")
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=receive_all, args=(os.fdopen(replies, "rb"), self._inbox), daemon=True).start()

    def send(self, request: Any) -> None:
        with contextlib.suppress(OSError):  # if it has died, `receive` says so
            pickle.dump(request, self._requests)
            self._requests.flush()

    def receive(self, seconds: float) -> Any:
        try:
            reply = self._inbox.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except queue.Empty:
            raise _LostError(
                "the second interpreter hung, and timed out. If the check is only slow, raise its `repeat_timeout`"
            ) from None
        if reply is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            raise _LostError(f"the second interpreter died with exit code {self.process.returncode}")
        return reply

    def end(self) -> None:
        end_group(self.process)
        with contextlib.suppress(OSError):
            self._requests.close()


class SecondInterpreter:
    """Started on first need, and again after it dies or hangs."""

    def __init__(self) -> None:
        self._process: _Process | None = None

    def close(self) -> None:
        if self._process is not None:
            self._process.end()
            self._process = None
            atexit.unregister(self.close)

    def run(
        self,
        suite: LoadedSuite,
        check: Check,
        order: Sequence[int],
        places: Mapping[int, Steps],
        into: Pass,
        slowest: float,
    ) -> None:
        """`slowest` is the longest that a case took in the first pass."""
        wait = check.repeat_timeout or _LEAST_WAIT + 10 * slowest
        done = losses = 0
        while done < len(order):
            started = False
            try:
                process = self._start(suite, check, order[done:], places, into.timeouts)
                if problem := process.receive((check.repeat_timeout and max(wait, 5)) or wait + _START_WAIT)["problem"]:
                    self._give_up(into, order[done:], f"in the second interpreter, {problem} {_OPT_OUT}")
                    return
                started = True
                for index in order[done:]:
                    into.cells[index], error, violations, random = process.receive(wait)
                    into.uses_randomness |= random
                    into.errors.update({index: error} if error else {})
                    into.violations.update({index: violations} if violations else {})
                    done += 1
            except _LostError as lost:
                self.close()
                losses += 1
                into.record_error(
                    order[done], f"{lost}" if started else f"{lost} while importing the check. {_OPT_OUT}"
                )
                done += 1
                if not started or losses >= limits.TIMEOUTS_PER_CHECK:
                    self._give_up(into, order[done:], f"not run again, since {into.errors[order[done - 1]]}")
                    return
            except BaseException:  # Ctrl-C: its unread replies must never answer a later request
                self.close()
                raise

    def _start(
        self, suite: LoadedSuite, check: Check, order: Sequence[int], places: Mapping[int, Steps], timeouts: list[str]
    ) -> _Process:
        if self._process is None:
            self._process = _Process()
            atexit.register(self.close)
        self._process.send(
            {
                "sys_path": [os.path.abspath(entry) for entry in sys.path],
                "cwd": os.getcwd(),
                "suite": suite.path,
                "project": suite.project,
                "plugins": suite.plugins,
                "rule": read(check.place.source.value, (*check.place.steps, "rule")),
                "documents": {index: suite.documents[index] for index in order},
                "places": places,
                "timeouts": timeouts,
            }
        )
        return self._process

    @staticmethod
    def _give_up(into: Pass, rest: Sequence[int], message: str) -> None:
        for index in rest:
            into.record_error(index, message)
