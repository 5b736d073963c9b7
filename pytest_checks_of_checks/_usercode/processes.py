"""Child processes and scratch folders that never outlive us."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from . import janitor


def end_group(process: subprocess.Popen[bytes]) -> None:
    """For a process that was started with `start_new_session`."""
    janitor.kill_group(process.pid)
    process.wait()


class _Janitor:
    """This process's line to its janitor, which starts when it is first needed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self._lock:
            if self._process is None:
                self._process = subprocess.Popen(
                    [sys.executable, "-I", "-S", janitor.__file__],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )

    @contextlib.contextmanager
    def looking_after(self, group_or_folder: int | str) -> Iterator[None]:
        self._tell(True, group_or_folder)
        try:
            yield
        finally:
            self._tell(False, group_or_folder)

    def _tell(self, is_held: bool, group_or_folder: int | str) -> None:
        with self._lock, contextlib.suppress(OSError):  # a lost janitor is no fault of the check
            if self._process and self._process.stdin:
                self._process.stdin.write(json.dumps([is_held, group_or_folder]).encode() + b"\n")

    def dismiss(self) -> None:
        self._lock = threading.Lock()  # after a fork, the thread that held it is gone
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            process.wait()  # returns at once in a fork, whose child it isn't


_JANITOR = _Janitor()
atexit.register(_JANITOR.dismiss)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_JANITOR.dismiss)


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    _JANITOR.start()
    folder = os.path.realpath(tempfile.mkdtemp(prefix="checks-"))
    with _JANITOR.looking_after(folder):
        try:
            yield Path(folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def ended_afterwards(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """For a process that leads its own group. That ends with the block, or with us if we are killed."""
    _JANITOR.start()
    with _JANITOR.looking_after(process.pid):
        try:
            yield
        finally:
            end_group(process)


def ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    """Wait for a process that leads its own group. Afterwards nothing of that group runs."""
    with ended_afterwards(process):
        waiter = threading.Thread(target=process.wait, daemon=True)  # wait(timeout) polls, which is slower
        waiter.start()
        waiter.join(min(seconds, threading.TIMEOUT_MAX))
        return not waiter.is_alive()
