"""Awaiting what users' Python returns, on one event loop, since a module's locks and clients bind to their first."""

from __future__ import annotations

import atexit
import inspect
import os
import threading
from collections.abc import Awaitable
from typing import Any

_DRIVING = threading.Lock()


def settle(result: Any) -> Any:
    """The result of a coroutine, or the items of an asynchronous generator."""
    if inspect.isasyncgen(result):
        result = _drain(result)
    if not inspect.isawaitable(result):
        return result
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    try:
        running = asyncio.get_running_loop()
    except RuntimeError:
        return _on_shared_loop(result)
    # A check that applies a check can't wait for the loop that it is itself holding up.
    run = _on_own_loop if running is _shared_loop() else _on_shared_loop
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run, result).result()


async def _drain(generator: Any) -> list[Any]:
    return [item async for item in generator]


_CREATING = threading.Lock()
_LOOPS: dict[int, Any] = {}


def _shared_loop() -> Any:
    """One for each process, since a forked child can't use its parent's."""
    import asyncio

    with _CREATING:
        if os.getpid() not in _LOOPS:
            _LOOPS[os.getpid()] = asyncio.new_event_loop()  # asyncio.run would unset the loop that other tests use
            atexit.register(_close, _LOOPS[os.getpid()])
        return _LOOPS[os.getpid()]


def _close(loop: Any) -> None:
    if not loop.is_running():
        loop.close()


def _on_shared_loop(awaitable: Awaitable[Any]) -> Any:
    """The caller's thread drives the loop, and with it the coroutines of the threads that wait their turn."""
    import asyncio

    loop = _shared_loop()
    future = asyncio.run_coroutine_threadsafe(_outcome(awaitable), loop)
    try:
        while not future.done():
            if _DRIVING.acquire(timeout=0.01):
                try:
                    loop.run_until_complete(asyncio.wrap_future(future, loop=loop))
                finally:
                    _DRIVING.release()
    finally:
        future.cancel()
    return _unwrapped(*future.result())


def _on_own_loop(awaitable: Awaitable[Any]) -> Any:
    import asyncio

    return _unwrapped(*asyncio.run(_outcome(awaitable)))


async def _outcome(awaitable: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    """An exit inside a task would be raised in whichever thread drives the loop."""
    try:
        return await awaitable, None
    except BaseException as error:
        return None, error


def _unwrapped(result: Any, error: BaseException | None) -> Any:
    if error is not None:
        raise error
    return result
