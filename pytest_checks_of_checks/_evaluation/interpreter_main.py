"""The fresh interpreter itself: it compiles the rule that it is sent, and answers case by case."""

from __future__ import annotations

import os
import pickle
import queue
import re
import signal
import sys
import threading
from collections.abc import Iterator
from typing import IO, Any

from .._base import limits
from .._documents.source import Place, Source
from .._rules.context import Context, Files
from .._usercode.importing import Importer
from .interpreter import receive_all
from .passes import Pass


def main(requests_end: int, replies_end: int) -> None:
    limits.make_room_for_depth()
    sys.argv[1:] = []
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(_open(requests_end, "rb"), inbox), daemon=True).start()
    files, importer = Files(), Importer()
    with _open(replies_end, "wb") as replies:
        for request in iter(inbox.get, None):
            for reply in _answer(request, Context(files, importer, request["project"])):
                pickle.dump(reply, replies)
                replies.flush()


def _open(end: int, mode: str) -> IO[bytes]:
    if sys.platform == "win32":
        import msvcrt

        end = msvcrt.open_osfhandle(end, 0)
    os.set_inheritable(end, False)  # a check's own child must not keep the channel open
    return os.fdopen(end, mode)


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[Any], leave: Any = os._exit) -> None:
    receive_all(requests, inbox)
    # The parent is gone, perhaps killed. Don't outlive it, even in the middle of a check that hangs.
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    leave(1)


def _answer(request: Any, context: Context) -> Iterator[Any]:
    sys.path[:] = request["sys_path"]
    os.chdir(request["cwd"])
    place = Place(Source(request["suite"], request["rule"]))
    context.use_plugins(request["plugins"], place)
    rule = context.compile(request["rule"], place)
    errors = context.problems.errors
    yield {"problem": re.sub(r"^at .*?: ", "", errors[0].message) if errors else None}
    if errors:
        return
    documents = request["documents"]
    outcome = Pass.over(max(documents) + 1, request["timeouts"])
    for index in documents:
        with outcome.watching_randomness(-index - 1):
            outcome.run(rule, documents, [index], request["places"], keep=True)
        yield (outcome.cells[index], outcome.errors.get(index), outcome.violations.get(index), outcome.uses_randomness)
