"""The test items. Each reads its check's row, and none reads another item's result."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import pytest

from .._base.text import printable, printable_lines
from .._documents.source import Place, relative
from .._results.causes import Cause
from .._results.parts import ItemOutcome
from .contributions import Contribution

_relative_path = lru_cache(maxsize=256)(relative)
# What pytest or an IDE would split an id at, what a command line can't hold, and our own escapes.
_UNSELECTABLE = re.compile(r"%(?=[0-9A-F]{2})|:(?=:)|(?<=:):|[^\x20-\x7e]")


def escape_id(name: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        if not match[0].isascii() and match[0].isprintable():
            return match[0]
        return "".join(f"%{byte:02X}" for byte in match[0].encode("utf-8", "surrogatepass"))

    return _UNSELECTABLE.sub(escaped, name)


class CheckFailure(AssertionError):
    """Carries a finished message. pytest shows it without a traceback."""


def _no_function() -> None:
    """Stands in for the test function that some conftests and plugins read from every item."""


class SuiteItem(pytest.Item):
    obj = function = staticmethod(_no_function)
    fixturenames: ClassVar[list[str]] = []
    cls = module = instance = None
    #: Set once every conftest is loaded. pytest would work them out again for each of an item's seven hook calls.
    settled_hooks: Any = None
    has_run = False
    cause = Cause()

    def __init__(
        self,
        *,
        place: Place,
        outcome: Callable[[], ItemOutcome],
        contribution: Callable[[], Contribution] | None = None,
        **kwargs: Any,
    ) -> None:
        """`contribution` gives what this item, once it has run, adds to the report."""
        # Given as text, so that pytest parses it as it does the ids in its cache. Else --lf would miss it.
        super().__init__(nodeid=f"{kwargs['parent'].nodeid}::{kwargs['name']}", **kwargs)
        self.place, self.outcome, self.contribution = place, outcome, contribution
        self.originalname = self.name.partition("[")[0]
        self.funcargs: dict[str, object] = {}

    @property
    def ihook(self) -> Any:
        return self.settled_hooks or super().ihook

    @cached_property
    def location(self) -> tuple[str, int, str]:
        """As pytest's own, with the file's relative path worked out once and not for every item."""
        path, line, name = self.reportinfo()
        return _relative_path(path, self.config.rootpath), line, name

    def runtest(self) -> None:
        __tracebackhide__ = True
        failure, excuse, skip, self.cause = self.outcome()
        self.has_run = True
        if skip:
            pytest.skip(printable(skip))
        if failure:
            if excuse:
                pytest.xfail(printable(excuse))  # does nothing under --runxfail
            raise CheckFailure(printable_lines(failure))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, (CheckFailure, pytest.fail.Exception)):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        """An IDE opens the item's own file at this line, so a case from another file has its check's line."""
        if not isinstance(self.parent, pytest.Class):
            return self.path, (self.place.line or 1) - 1, self.name
        name = f"{self.parent.name}::{self.name}"
        if self.place.source.path != self.path:
            return self.path, self.parent.reportinfo()[1] or 0, name
        return self.path, (self.place.line or 1) - 1, name
