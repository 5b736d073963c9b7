"""pytest-timeout's limit, applied to each call of a check.

Whichever item comes first computes a whole row, so a limit on the item would be one on all of a check's cases.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import pytest

from .._base.answers import CheckError
from .items import SuiteItem


class TimeoutPerCall:
    def __init__(self) -> None:
        #: The running item with pytest-timeout's settings for it, if it is ours and has a limit.
        self._limited: tuple[pytest.Item, object] | None = None
        self._is_in_call = False

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self, item: pytest.Item, settings: object) -> bool | None:
        if self._is_in_call or not isinstance(item, SuiteItem):
            return None
        self._limited = item, settings
        return True

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_cancel_timer(self) -> None:
        if not self._is_in_call:
            self._limited = None

    @contextlib.contextmanager
    def limit(self) -> Iterator[None]:
        if self._limited is None:
            yield
            return
        item, settings = self._limited
        self._is_in_call = True
        try:
            item.config.hook.pytest_timeout_set_timer(item=item, settings=settings)
            yield
        except pytest.fail.Exception as error:
            raise CheckError(f"it timed out: {str(error).rstrip('.')}", timed_out=True) from None
        finally:
            item.config.hook.pytest_timeout_cancel_timer(item=item)
            self._is_in_call = False
