"""The option `--no-subprocess`, which skips a test at the moment when it starts a process. No list needs keeping."""

import asyncio
import multiprocessing.process
import os
import subprocess
import threading

import pytest

REASON = "starts a process"
STARTERS = [
    (subprocess.Popen, "__init__"),
    (multiprocessing.process.BaseProcess, "start"),
    *((os, name) for name in ("fork", "forkpty", "posix_spawn", "posix_spawnp", "system") if hasattr(os, name)),
]


def pytest_addoption(parser):
    parser.addoption("--no-subprocess", action="store_true", help="Skip each test that starts a process.")


def pytest_configure(config):
    if config.getoption("no_subprocess"):
        config.pluginmanager.register(Guard())


class Guard:
    def __init__(self):
        self.refused = False
        self.refused_fixtures = set()

    def guarded(self, start):
        test_thread = threading.current_thread()

        def refusing(*arguments, **options):
            # A skip raised in another thread would leave the test waiting for that thread.
            if threading.current_thread() is test_thread:
                self.refuse()
            return start(*arguments, **options)

        return refusing

    def refuse(self):
        self.refused = True
        pytest.skip(REASON)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self):
        self.refused = False
        with pytest.MonkeyPatch.context() as patch:
            for owner, name in STARTERS:
                patch.setattr(owner, name, self.guarded(getattr(owner, name)))
            yield
        if self.refused:
            asyncio._set_running_loop(None)  # Playwright, stopped as it starts, leaves its loop marked as running

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        yield
        if self.refused and fixturedef.scope != "function":  # it is set up once, and later tests get its error
            self.refused_fixtures.add(fixturedef.argname)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        if self.refused_fixtures.intersection(getattr(item, "fixturenames", ())):
            self.refuse()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        """The code under test may have caught the skip, and then the test's own outcome means nothing."""
        report = (yield).get_result()
        if self.refused and call.when != "teardown":
            report.outcome = "skipped"
            report.longrepr = (str(item.path), item.location[1], REASON)
