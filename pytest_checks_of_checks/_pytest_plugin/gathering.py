"""The part that gathers results and reports them: in a serial run, and on xdist's controller."""

from __future__ import annotations

import contextlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import pytest

from .._base.text import printable
from .._base.values import Json
from .._documents.source import relative
from .._loading.selection import foreign_message, no_suite_message
from .._reports.files import remove_old, write_report
from .._reports.terminal import Line, Terminal
from .._results.assembly import assemble, bare_header, whole_report
from .collection import CONTRIBUTION, INVENTORY, Collection
from .sharing import FOLDER_KEY

_MANY_ITEMS = 10_000
_RUNS_NOTHING = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test", "cacheshow")


class Gathering:
    def __init__(self, config: pytest.Config, collection: Collection, reports: list[Path], whole_project: bool) -> None:
        self._config, self._collection, self._whole_project = config, collection, whole_project
        self._reports = reports
        self._runs_items = not any(config.getoption(name, False) for name in _RUNS_NOTHING)
        self._heard: dict[str, Json] = {}
        self._inventory: Json = None
        self._has_collected = False
        self._folder: str | None = None
        self._items = 0
        self._report: Json = None
        self._notes: list[tuple[str, str]] = []

    def pytest_sessionstart(self) -> None:
        if not self._runs_items:
            return
        if not self._reports and (cache := getattr(self._config, "cache", None)):
            with contextlib.suppress(OSError):  # a read-only checkout still gets its verdicts
                cache.set("checks-of-checks/used", True)  # has pytest make the folder, with its .gitignore
                self._reports = [cache.mkdir("checks-of-checks") / "report.json"]
        with contextlib.suppress(OSError):
            remove_old(self._reports)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if self._folder is None:
            folder = self._folder = tempfile.mkdtemp(prefix="checks-of-checks-")
            self._config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
        node.workerinput[FOLDER_KEY] = self._folder

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if inventory := getattr(node, "workeroutput", {}).get(INVENTORY):
            self._inventory = json.loads(inventory)

    def pytest_collection_finish(self) -> None:
        self._has_collected = True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._items += report.when == "call" and "checks_of_checks" in report.keywords
        if text := getattr(report, CONTRIBUTION, None):
            contribution = json.loads(text)
            heard = self._heard.setdefault(contribution["path"], {"header": None, "parts": {}, "sections": {}})
            heard["header"] = contribution.get("header", heard["header"])
            heard["parts"].update(contribution.get("parts", {}))
            heard["sections"].update(contribution.get("sections", {}))

    def _what_was_collected(self, interrupted: bool) -> Json:
        if self._inventory is not None and not interrupted:
            return self._inventory
        if self._has_collected and not interrupted:
            return self._collection.inventory()
        run = self._collection.run
        return {"suites": {run.shown(entry.path): [] for entry in self._collection.selection.suites}, "stray_sets": []}

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        interrupted = session.exitstatus in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR)
        inventory = self._what_was_collected(interrupted)
        if not inventory["suites"] and session.exitstatus != pytest.ExitCode.USAGE_ERROR:
            where = "the project" if self._whole_project else "the given paths"
            self._notes.append((no_suite_message(where), "red" if self._whole_project else "yellow"))
            if self._whole_project and self._runs_items:
                _fail(session)
        if not self._runs_items:
            return
        suites = []
        for path in {*inventory["suites"], *self._heard}:
            heard = self._heard.get(path, {"header": None, "parts": {}, "sections": {}})
            header = heard["header"] or bare_header(path, inventory["suites"].get(path))
            suites.append(assemble(header, heard["parts"], heard["sections"]))
        self._report = whole_report(suites, inventory["stray_sets"], interrupted=interrupted)
        self._write_reports(session)

    def _write_reports(self, session: pytest.Session) -> None:
        cwd = self._config.invocation_params.dir
        for path in self._reports:
            try:
                write_report(self._report, path)
                self._notes.append((f"report: {relative(path, cwd)}", ""))
            except OSError as error:
                self._notes.append((f"The report {relative(path, cwd)} could not be written: {error.strerror}.", "red"))
                if self._config.getoption("--checks-report"):
                    _fail(session)
        if not self._reports:
            self._notes.append(("No report was written, since pytest has no cache. Pass --checks-report=PATH.", ""))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._report is None and not self._notes:
            return
        config, writer = self._config, self._config.get_terminal_writer()
        cwd = config.invocation_params.dir
        terminal = Terminal(writer.fullwidth, config.getoption("verbose") > 0, self._collection.run.workspace.base, cwd)
        lines: list[Line] = list(terminal.lines(self._report)) if self._report else []
        for path in self._collection.selection.foreign:
            lines += terminal.wrapped(foreign_message(relative(path, cwd)), 0)
        if self._items > _MANY_ITEMS:
            hint = "--checks-items=targeted or --checks-items=verdicts gives the same verdicts sooner."
            lines += terminal.wrapped(f"This run made {self._items:,} items. {hint}", 0, "yellow")
        for text, style in self._notes:
            lines += terminal.wrapped(text, 0, style) if style else [[(printable(text), "")]]
        terminalreporter.section("checks of checks")
        for line in lines:
            for text, style in line:
                writer.write(text, **({style: True} if style else {}))
            writer.line()


def _fail(session: pytest.Session) -> None:
    if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
