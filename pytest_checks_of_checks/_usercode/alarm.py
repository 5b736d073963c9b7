"""A limit on one call in this process, for users' Python that can't be sent to another."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator

from .._base.answers import CheckError

NO_RETURN = "a time-out: it doesn't return"


class _Overdue(BaseException):
    """No Exception, so that a check's own `except Exception` lets it through."""


@contextlib.contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """CheckError once the time is up, even if the code swallowed the interruption. It needs Unix's main thread."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    has_rung = False

    def ring(*details: object) -> None:
        nonlocal has_rung
        has_rung = True
        raise _Overdue

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)
    try:
        with contextlib.suppress(_Overdue):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
    if has_rung:
        raise CheckError(NO_RETURN, timed_out=True)
