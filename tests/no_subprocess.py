"""The option `--no-subprocess`, which skips a test at the moment when it starts a process. No list needs keeping."""

import multiprocessing.process
import sys

import pytest

REASON = "starts a process"
STARTS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system"}


def pytest_addoption(parser):
    parser.addoption("--no-subprocess", action="store_true", help="Skip each test that starts a process.")


def pytest_configure(config):
    if config.getoption("no_subprocess"):
        config.pluginmanager.register(Guard())


class Guard:
    def __init__(self):
        self.in_test = False
        self.refused = False
        sys.addaudithook(self.audit)

    def audit(self, event, _):
        if event in STARTS and self.in_test:
            self.refuse()

    def refuse(self, *_):
        self.refused = True
        pytest.skip(REASON)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self):
        self.in_test, self.refused = True, False
        with pytest.MonkeyPatch.context() as patch:
            # Its "spawn" method raises no audit event.
            patch.setattr(multiprocessing.process.BaseProcess, "start", self.refuse)
            yield
        self.in_test = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        """The code under test may have caught the skip, and then the test's own outcome means nothing."""
        report = (yield).get_result()
        if self.refused and call.when != "teardown":
            report.outcome = "skipped"
            report.longrepr = (str(item.path), item.location[1], REASON)
