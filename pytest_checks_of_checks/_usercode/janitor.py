"""A small program that ends a dead process's commands and removes its scratch folders.

It reads what to look after from a pipe, which closes however its owner dies. A signal handler would
not do: threads can't set one, and a supervised worker is ended with SIGKILL. It runs as a script, so it
imports nothing of ours.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys


def kill_group(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a CI runner may send it to every process at once
    held: set[int | str] = set()
    for line in sys.stdin:
        is_held, group_or_folder = json.loads(line)
        if is_held:
            held.add(group_or_folder)
        else:
            held.discard(group_or_folder)
    for group in held:
        if isinstance(group, int):
            kill_group(group)
    for folder in held:
        if isinstance(folder, str):
            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
