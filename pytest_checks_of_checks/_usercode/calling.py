"""Calling users' Python so that nothing it does is mistaken for an answer."""

from __future__ import annotations

import inspect
import os
import re
import traceback
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, NoReturn, TypeVar

from .._base.answers import CheckError, Objection
from .._base.paths import PathError, parse_path, read
from .._base.text import shorten
from .._base.values import Json, Steps

T = TypeVar("T")
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def guarded(call: Callable[[], T]) -> T:
    """Its result, or a CheckError. An exit, left alone, would end the whole run as a success."""
    real_exit, process = os._exit, os.getpid()

    def refuse_exit(status: int) -> NoReturn:
        if os.getpid() != process:  # a forked child may go
            real_exit(status)
        raise SystemExit(f"os._exit({status})")

    os._exit = refuse_exit
    try:
        return call()
    except (CheckError, KeyboardInterrupt):
        raise
    except BaseException as error:
        if type(error).__name__ == "Failed" and str(error).startswith("Timeout"):
            raise  # pytest-timeout is ending this item
        raise CheckError(describe(error)) from None
    finally:
        os._exit = real_exit


def describe(error: BaseException) -> str:
    """The exception and where the user's code raised it, the same on every run."""
    frames = [
        f" ({os.path.basename(frame.f_code.co_filename)}:{line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((_PACKAGE, "<", os.path.dirname(os.__file__)))
        and "site-packages" not in frame.f_code.co_filename
    ]
    return f"{type(error).__name__}: {' '.join(plain_text(error).split())}".removesuffix(": ") + "".join(frames[-1:])


def plain_text(value: object) -> str:
    try:
        return shorten(_ADDRESS.sub("", str(value)).strip(), 500)
    except Exception:
        return "(it can't be shown)"


def settle(result: Any) -> Any:
    """The result of a coroutine, or the items of an asynchronous generator."""
    if inspect.isasyncgen(result):
        result = _drain(result)
    if not inspect.isawaitable(result):
        return result
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    def run(awaitable: Awaitable[Any]) -> Any:
        loop = asyncio.new_event_loop()  # asyncio.run would unset the loop that other tests use
        try:
            return loop.run_until_complete(awaitable)
        finally:
            loop.close()

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(run, result).result()
    return run(result)


async def _drain(generator: Any) -> list[Any]:
    return [item async for item in generator]


def as_boolean(result: object) -> bool | None:
    kind = type(result)
    if kind is bool or (kind.__module__ == "numpy" and kind.__name__ in ("bool", "bool_")):
        return bool(result)
    return None


def reported_violations(result: Any, value: Json, path: Steps) -> list[Objection]:
    """What a function returned or yielded, as violations under the rule's path."""
    if result is None:
        return []
    if isinstance(result, (str, Mapping)):
        result = [result] if result else []
    elif hasattr(result, "message"):
        result = [result]
    if not isinstance(result, Iterable):
        raise CheckError(
            f"it returned {plain_text(repr(result))}, not a list of violations. "
            "Return or yield those; in a `python` rule, see also `style`"
        )
    return [as_violation(item, value, path) for item in result]


def as_violation(item: Any, value: Json, path: Steps) -> Objection:
    def part(*names: str) -> Any:
        found = (item.get(name) if isinstance(item, Mapping) else getattr(item, name, None) for name in names)
        return next((each for each in found if each is not None), None)

    steps = _steps(part("absolute_path", "instance_path", "path", "loc"))
    message = plain_text(part("message", "msg") or item) or type(item).__name__
    return Objection((*path, *steps), message, read(value, steps))


def _steps(place: Any) -> Steps:
    if isinstance(place, str):
        try:
            return parse_path(place or "$")
        except PathError:
            return (place,)
    if isinstance(place, Iterable):
        return tuple(step if type(step) is int and step >= 0 else str(step) for step in place)
    return () if place is None else _steps(str(place))
