"""The test items. Each reads its check's row, and none reads another item's result."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import pytest

from .._base.text import printable, printable_lines
from .._base.values import Json
from .._documents.source import Place, relative
from .._model.row import NOT_ASKED
from .._model.suite import Check
from .._results import gates
from .._results.evaluation import Evaluation
from .._results.excuses import Excuses
from .._results.explain import Explainer, case_fails
from .._results.gates import Outcome

_relative_path = lru_cache(maxsize=256)(relative)
_PASSED = Outcome()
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

    def __init__(
        self,
        *,
        place: Place,
        outcome: Callable[[], Outcome],
        contribution: Callable[[], Json] | None = None,
        **kwargs: Any,
    ) -> None:
        """`contribution` gives what this item, once it has run, adds to the report."""
        # Given as text, so that pytest parses it as it does the ids in its cache. Else --lf would miss it.
        super().__init__(nodeid=f"{kwargs['parent'].nodeid}::{kwargs['name']}", **kwargs)
        self.place, self.outcome, self.contribution = place, outcome, contribution
        self.originalname = self.name.partition("[")[0]
        self.funcargs: dict[str, object] = {}
        self.has_run = False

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
        failure, excuse, skip = self.outcome()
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
        name = f"{self.parent.name}::{self.name}" if isinstance(self.parent, pytest.Class) else self.name
        return self.place.source.path, (self.place.line or 1) - 1, name


class CheckOutcomes:
    """The outcomes of one check's items."""

    def __init__(self, evaluation: Evaluation, check: Check, cwd: Path) -> None:
        self._evaluation, self._check, self._cwd = evaluation, check, cwd

    def _explainer(self) -> Explainer:
        return Explainer(self._evaluation.suite, self._check, self._evaluation.row(self._check), self._cwd)

    def _excuses(self) -> Excuses:
        excuses: Excuses = self._evaluation.once("excuses", lambda: Excuses(self._evaluation.header))
        return excuses

    def case(self, index: int) -> Outcome:
        evaluation, check = self._evaluation, self._check
        row, case = evaluation.row(check), evaluation.suite.cases[index]
        if case_fails(evaluation.suite, check, row, index):
            excuse = self._excuses().of_case(check.id, evaluation.result(check), case.id, good=case.kind == "good")
            return Outcome(self._explainer().case(index), excuse)
        if row.cells[index] == NOT_ASKED:
            return Outcome(skip=f"no panel has answered for {check.id}")
        if case.label.xfail and check.id in case.label.targets:
            for finding in evaluation.report()["findings"]:
                if finding["kind"] == gates.CLOSED_GAP and case.id in finding["cases"]:
                    return Outcome(f"{case.label.place.shown(self._cwd)}: {finding['message']}")
        return _PASSED

    def verdict(self) -> Outcome:
        result = self._evaluation.result(self._check)
        if result["verdict"] != "trusted":
            return Outcome(self._explainer().verdict(result), self._excuses().of_verdict(self._check.id, result))
        return Outcome(self._explainer().closed_gap()) if self._check.xfail else _PASSED

    def twin(self, name: str) -> Outcome:
        if self._evaluation.row(self._check).twins[name] is not None:
            return _PASSED
        return Outcome(self._explainer().twin(name), self._check.xfail)
